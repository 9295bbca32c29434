import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/**
 * Word count and Yahoo, of bench/jobs, on Storm's LocalCluster, in batches and without acking. Its windows are counted
 * by hand, since its own keep every tuple. As "storm_combined" it has a first count before the shuffle. One topology
 * serves all runs.
 */
public final class StormJobs {
    /** To all tasks: the greatest time so far, or END. */
    private static final String PROGRESS = "progress";
    /** Storm may never send a batch that is partly filled, so the last ones are filled up with these. */
    private static final String FILLER = "filler";
    private static final int BATCH = 1000;
    private static final long END = Long.MAX_VALUE;
    private static final int TASKS = 2;
    private static final Semaphore STARTS = new Semaphore(0);
    private static final Semaphore ENDS = new Semaphore(0);

    static final class Turns extends BaseRichSpout {
        private SpoutOutputCollector out;
        private int left;

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            out = collector;
        }

        @Override
        public void nextTuple() {
            if (left == 0 && STARTS.tryAcquire()) {
                left = JobRun.current.blocks;
            }
            if (left > 0) {
                out.emit(new Values(left));
                if (--left == 0) {
                    out.emit(PROGRESS, new Values(END));
                    IntStream.range(0, BATCH).forEach(n -> out.emit(FILLER, new Values(n)));
                }
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("turn"));
            declarer.declareStream(PROGRESS, new Fields("time"));
            declarer.declareStream(FILLER, new Fields("n"));
        }
    }

    /** Emits (word, count), or (campaign, time). */
    static final class Read extends BaseBasicBolt {
        private final boolean words;
        private final boolean combines;
        private final byte[] buffer = new byte[JobRun.BLOCK_BYTES];
        private final Map<String, long[]> counts = new HashMap<>();
        private long flushedAt;
        private long latest;

        Read(boolean words, boolean combines) {
            this.words = words;
            this.combines = combines;
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            if (input.getSourceStreamId().equals(PROGRESS)) {
                flush(out);
                latest = 0;
                out.emit(PROGRESS, new Values(END));
                IntStream.range(0, BATCH).forEach(n -> out.emit(FILLER, new Values(n)));
            }
            if (!input.getSourceStreamId().equals(Utils.DEFAULT_STREAM_ID)) {
                return;
            }
            byte[] block = JobRun.current.readNext(buffer);
            if (!words) {
                JobRun.current.forEachView(block, (campaign, time) -> {
                    latest = Math.max(latest, time);
                    out.emit(new Values(campaign, time));
                });
                out.emit(PROGRESS, new Values(latest));
            } else if (!combines) {
                JobRun.forEachWord(block, word -> out.emit(new Values(word, 1L)));
            } else {
                JobRun.forEachWord(block, word -> ++counts.computeIfAbsent(word, key -> new long[1])[0]);
                if (System.currentTimeMillis() - flushedAt >= 500) {
                    flush(out);
                }
            }
        }

        private void flush(BasicOutputCollector out) {
            counts.forEach((word, count) -> out.emit(new Values(word, count[0])));
            counts.clear();
            flushedAt = System.currentTimeMillis();
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key", "number"));
            declarer.declareStream(PROGRESS, new Fields("time"));
            declarer.declareStream(FILLER, new Fields("n"));
        }
    }

    static final class Count extends BaseBasicBolt {
        private final Map<String, long[]> words = new HashMap<>();
        private final TreeMap<Long, Map<Long, long[]>> windows = new TreeMap<>();
        private final Map<Integer, Long> progress = new HashMap<>();

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            if (input.getSourceStreamId().equals(FILLER)) {
                return;
            }
            if (input.getSourceStreamId().equals(PROGRESS)) {
                progress.put(input.getSourceTask(), input.getLong(0));
                if (progress.size() == TASKS) {
                    advance(progress.values().stream().min(Long::compare).orElseThrow());
                }
            } else if (input.getValue(0) instanceof String word) {
                long[] count = words.computeIfAbsent(word, key -> new long[1]);
                count[0] += input.getLong(1);
                if (word.equals(JobRun.PROBE)) {
                    JobRun.current.arrive(count[0]);
                }
            } else {
                long end = (input.getLong(1) + JobRun.WINDOW - 1) / JobRun.WINDOW * JobRun.WINDOW;
                Map<Long, long[]> views = windows.computeIfAbsent(end, key -> new HashMap<>());
                ++views.computeIfAbsent(input.getLong(0), key -> new long[1])[0];
            }
        }

        private void advance(long time) {
            JobRun run = JobRun.current;
            while (!windows.isEmpty() && windows.firstKey() < time - JobRun.YAHOO_LAG) {
                long end = windows.firstKey();
                windows.remove(end).forEach((campaign, views) -> run.write(end + " " + campaign + " " + views[0]));
                run.arrive(end);
            }
            if (time == END) {
                run.stop();
                words.forEach((word, count) -> run.write(word + " " + count[0]));
                words.clear();
                progress.clear();
                ENDS.release();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) { }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("turns", new Turns());
        builder.setBolt("read", new Read(args[1].equals("wordcount"), args[0].endsWith("_combined")), TASKS)
                .shuffleGrouping("turns")
                .allGrouping("turns", PROGRESS)
                .allGrouping("turns", FILLER);
        builder.setBolt("count", new Count(), TASKS)
                .fieldsGrouping("read", new Fields("key"))
                .allGrouping("read", PROGRESS)
                .allGrouping("read", FILLER);
        Config conf = new Config();
        conf.setNumAckers(0);
        conf.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, BATCH);
        conf.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        conf.put(Config.TOPOLOGY_STATS_SAMPLE_RATE, 0.001);
        new LocalCluster().submitTopology("job", conf, builder.createTopology());
        JobRun.measure(args, run -> {
            STARTS.release();
            if (!ENDS.tryAcquire(TASKS, 2, TimeUnit.MINUTES)) {
                System.err.println("the run has not ended");
                Runtime.getRuntime().halt(1);
            }
        });
        Runtime.getRuntime().halt(0); // Closing a LocalCluster can take long, or halt with another status.
    }
}
