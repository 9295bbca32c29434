import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** One run of a job on Flink or Storm: its input, its clock and its output, as in bench/jobs/run.hpp. */
final class JobRun {
    static final int BLOCK_BYTES = 64 << 10;
    static final String PROBE = "#";
    static final long WINDOW = 10_000;
    static final long YAHOO_LAG = 2000;
    static volatile JobRun current;
    private static final JsonFactory JSON = new JsonFactory();

    final int blocks;
    private final double pace;
    private final FileChannel file;
    private final Writer rows;
    private final Map<String, Long> campaigns = new HashMap<>();
    private final Map<Long, Long> arrivals = new ConcurrentHashMap<>();
    private final AtomicInteger nextBlock = new AtomicInteger();
    private final AtomicLong start = new AtomicLong();
    private final AtomicLong end = new AtomicLong();

    interface Job {
        void run(JobRun run) throws Exception;
    }

    interface ViewTaker {
        void take(long campaign, long time);
    }

    interface EventTaker {
        /** Only a person has a name. */
        void take(String kind, long time, long id, long price, String name);
    }

    private JobRun(Path data, Path out, double pace) throws IOException {
        this.pace = pace;
        file = FileChannel.open(data.resolve("blocks"));
        blocks = (int) (file.size() / BLOCK_BYTES);
        rows = Files.newBufferedWriter(out, StandardCharsets.ISO_8859_1);
        if (Files.exists(data.resolve("ads"))) {
            for (String line : Files.readAllLines(data.resolve("ads"))) {
                campaigns.put(line.split(" ")[0], Long.valueOf(line.split(" ")[1]));
            }
        }
    }

    /** Takes the arguments ENGINE JOB DATA OUT. */
    static void measure(String[] args, Job job) throws Exception {
        double[] seconds = new double[3];
        double pace = 0;
        for (int number = 0; number < 5; ++number) {
            JobRun run = new JobRun(Path.of(args[2]), Path.of(args[3], Integer.toString(number)), pace);
            current = run;
            job.run(run);
            run.rows.close();
            run.file.close();
            run.arrivals.forEach((mark, nanos) -> System.out.println("arrival " + mark + " " + nanos / 1e9));
            if (number >= 1 && number <= 3) {
                seconds[number - 1] = (run.end.get() - run.start.get()) / 1e9;
                System.out.println("seconds " + seconds[number - 1]);
            }
            if (number == 3) {
                Arrays.sort(seconds);
                pace = run.blocks / seconds[1] / 2;
                System.out.println("pace " + pace);
            }
        }
    }

    /** Reads the next block that nobody has, once it is due. The clock starts with the first. */
    byte[] readNext(byte[] buffer) {
        int block = nextBlock.getAndIncrement();
        start.compareAndSet(0, System.nanoTime());
        long due = start.get() + (pace == 0 ? 0 : (long) (block / pace * 1e9));
        while (System.nanoTime() < due) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
        try {
            if (file.read(ByteBuffer.wrap(buffer), (long) block * BLOCK_BYTES) != BLOCK_BYTES) {
                throw new IOException("cannot read a block");
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return buffer;
    }

    static void forEachWord(byte[] block, Consumer<String> visit) {
        for (int at = 0; at < block.length; ++at) {
            int first = at;
            while (at < block.length && block[at] > ' ') {
                ++at;
            }
            if (at > first) {
                visit.accept(new String(block, first, at - first, StandardCharsets.ISO_8859_1));
            }
        }
    }

    void forEachView(byte[] block, ViewTaker taker) {
        try (JsonParser parser = JSON.createParser(block)) {
            while (parser.nextToken() == JsonToken.START_OBJECT) {
                String ad = null;
                boolean isView = false;
                long time = 0;
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    switch (name) {
                        case "ad_id" -> ad = parser.getText();
                        case "event_type" -> isView = parser.getText().equals("view");
                        case "event_time" -> time = parser.getLongValue();
                        default -> parser.skipChildren();
                    }
                }
                if (isView) {
                    taker.take(campaigns.get(ad), time);
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static void forEachAuctionEvent(byte[] block, EventTaker taker) {
        try (JsonParser parser = JSON.createParser(block)) {
            while (parser.nextToken() == JsonToken.START_OBJECT) {
                String kind = null;
                String name = "";
                long time = 0;
                long id = 0;
                long price = 0;
                for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                    parser.nextToken();
                    switch (key) {
                        case "kind" -> kind = parser.getText();
                        case "time" -> time = parser.getLongValue();
                        case "id" -> id = parser.getLongValue();
                        case "price" -> price = parser.getLongValue();
                        case "name" -> name = parser.getText();
                        default -> parser.skipChildren();
                    }
                }
                taker.take(kind, time, id, price, name);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    synchronized void write(String row) {
        try {
            rows.write(row);
            rows.write('\n');
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    void arrive(long mark) {
        if (pace != 0) {
            arrivals.put(mark, System.nanoTime() - start.get());
        }
    }

    /** A task has had all of its results. The last to say so stops the clock. */
    void stop() {
        end.accumulateAndGet(System.nanoTime(), Math::max);
    }
}
