import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.AllWindowFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * The jobs of bench/jobs in Flink's local mode, with objects reused, state on the heap and no checkpoints. As
 * "flink_combined" it has a first count before the shuffle, which its DataStream API leaves to the programmer.
 */
public final class FlinkJobs {
    private static final long SLIDE = 2000;
    private static final long NEXMARK_LAG = 200;
    private static final TypeInformation<Tuple2<String, Long>> WORD = Types.TUPLE(Types.STRING, Types.LONG);
    /** A key, a time and a count. */
    private static final TypeInformation<Tuple3<Long, Long, Long>> COUNT =
            Types.TUPLE(Types.LONG, Types.LONG, Types.LONG);
    /** An id, a time, a price, and a name that is empty for an auction. */
    private static final TypeInformation<Tuple4<Long, Long, Long, String>> SELLER =
            Types.TUPLE(Types.LONG, Types.LONG, Types.LONG, Types.STRING);

    /** It is chained to the source, so no record moves before the first shuffle. */
    private static <T> DataStream<T> read(
            StreamExecutionEnvironment env, TypeInformation<T> type, FlatMapFunction<byte[], T> parse) {
        byte[] buffer = new byte[JobRun.BLOCK_BYTES];
        return env.fromSequence(1, JobRun.current.blocks)
                .flatMap((Long turn, Collector<T> out) -> parse.flatMap(JobRun.current.readNext(buffer), out), type);
    }

    /** Flink's windows hold their starts and Teacup's their ends, so each time is taken one earlier. */
    private static <T> DataStream<T> timed(DataStream<T> stream, long lag, SerializableTimestampAssigner<T> time) {
        WatermarkStrategy<T> watermarks = WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofMillis(lag));
        return stream.assignTimestampsAndWatermarks(
                watermarks.withTimestampAssigner((record, none) -> time.extractTimestamp(record, none) - 1));
    }

    /** Each key with its window's end and its count. */
    private static DataStream<Tuple3<Long, Long, Long>> count(
            DataStream<Tuple3<Long, Long, Long>> records, long lag, WindowAssigner<Object, TimeWindow> windows) {
        WindowFunction<Tuple3<Long, Long, Long>, Tuple3<Long, Long, Long>, Long, TimeWindow> withEnd =
                (key, window, sums, out) -> out.collect(Tuple3.of(key, window.getEnd(), sums.iterator().next().f2));
        return timed(records, lag, (record, none) -> record.f1)
                .keyBy(record -> record.f0, Types.LONG)
                .window(windows)
                .reduce((a, b) -> Tuple3.of(a.f0, a.f1, a.f2 + b.f2), withEnd, COUNT);
    }

    private static final class Rows implements SinkWriter<String> {
        @Override
        public void write(String row, Context context) {
            JobRun.current.write(row);
            JobRun.current.arrive(context.timestamp() + 1);
        }

        @Override
        public void flush(boolean endOfInput) {
            JobRun.current.stop();
        }

        @Override
        public void close() { }
    }

    private static final class LatestCounts implements SinkWriter<Tuple2<String, Long>> {
        private final Map<String, Long> counts = new HashMap<>();

        @Override
        public void write(Tuple2<String, Long> word, Context context) {
            counts.put(word.f0, word.f1);
            if (word.f0.equals(JobRun.PROBE)) {
                JobRun.current.arrive(word.f1);
            }
        }

        @Override
        public void flush(boolean endOfInput) {
            JobRun.current.stop();
        }

        @Override
        public void close() {
            counts.forEach((word, count) -> JobRun.current.write(word + " " + count));
        }
    }

    /** Holds counts for as long as Teacup's combiner does at most. */
    private static final class CombineWords extends AbstractStreamOperator<Tuple2<String, Long>>
            implements OneInputStreamOperator<Tuple2<String, Long>, Tuple2<String, Long>>, BoundedOneInput {
        private final Map<String, long[]> counts = new HashMap<>();

        @Override
        public void open() {
            getProcessingTimeService().scheduleWithFixedDelay(time -> endInput(), 500, 500);
        }

        @Override
        public void processElement(StreamRecord<Tuple2<String, Long>> word) {
            ++counts.computeIfAbsent(word.getValue().f0, key -> new long[1])[0];
        }

        @Override
        public void endInput() {
            counts.forEach((word, count) -> output.collect(new StreamRecord<>(Tuple2.of(word, count[0]))));
            counts.clear();
        }
    }

    private static void wordCount(StreamExecutionEnvironment env, boolean combines) {
        DataStream<Tuple2<String, Long>> words =
                read(env, WORD, (block, out) -> JobRun.forEachWord(block, word -> out.collect(Tuple2.of(word, 1L))));
        (combines ? words.transform("combine", WORD, new CombineWords()) : words)
                .keyBy(word -> word.f0, Types.STRING)
                .reduce((a, b) -> Tuple2.of(a.f0, a.f1 + b.f1))
                .sinkTo(context -> new LatestCounts());
    }

    private static void yahoo(StreamExecutionEnvironment env) {
        DataStream<Tuple3<Long, Long, Long>> views = read(env, COUNT, (block, out) ->
                JobRun.current.forEachView(block, (campaign, time) -> out.collect(Tuple3.of(campaign, time, 1L))));
        count(views, JobRun.YAHOO_LAG, TumblingEventTimeWindows.of(Duration.ofMillis(JobRun.WINDOW)))
                .map(result -> result.f1 + " " + result.f0 + " " + result.f2, Types.STRING)
                .sinkTo(context -> new Rows());
    }

    private static void readBids(byte[] block, boolean combines, Collector<Tuple3<Long, Long, Long>> out) {
        Map<Long, Tuple3<Long, Long, Long>> combined = new HashMap<>();
        JobRun.forEachAuctionEvent(block, (kind, time, auction, price, name) -> {
            if (!kind.equals("bid")) {
                return;
            }
            if (!combines) {
                out.collect(Tuple3.of(auction, time, 1L));
                return;
            }
            // A block's times lie in two neighbouring slides at most.
            ++combined.computeIfAbsent(2 * auction + (time - 1) / SLIDE % 2, key -> Tuple3.of(auction, time, 0L)).f2;
        });
        combined.values().forEach(out::collect);
    }

    private static void hotItems(StreamExecutionEnvironment env, boolean combines) {
        AllWindowFunction<Tuple3<Long, Long, Long>, String, TimeWindow> hottest = (window, counts, out) -> {
            List<String> rows = new ArrayList<>();
            long most = 0;
            for (Tuple3<Long, Long, Long> bids : counts) {
                if (bids.f2 > most) {
                    most = bids.f2;
                    rows.clear();
                }
                if (bids.f2 == most) {
                    rows.add(bids.f1 + " " + bids.f0 + " " + bids.f2);
                }
            }
            rows.forEach(out::collect);
        };
        Duration slide = Duration.ofMillis(SLIDE);
        DataStream<Tuple3<Long, Long, Long>> bids = read(env, COUNT, (block, out) -> readBids(block, combines, out));
        long[] best = new long[2]; // Each task's latest window, and its most bids so far.
        count(bids, NEXMARK_LAG, SlidingEventTimeWindows.of(Duration.ofMillis(JobRun.WINDOW), slide))
                .filter(result -> {
                    best[1] = Math.max(best[0] == result.f1 ? best[1] : 0, result.f2);
                    best[0] = result.f1;
                    return result.f2 == best[1];
                })
                .windowAll(TumblingEventTimeWindows.of(slide))
                .apply(hottest, Types.STRING)
                .sinkTo(context -> new Rows())
                .setParallelism(1);
    }

    private static void readSellers(byte[] block, Collector<Tuple4<Long, Long, Long, String>> out) {
        JobRun.forEachAuctionEvent(block, (kind, time, id, price, name) -> {
            if (!kind.equals("bid")) {
                out.collect(Tuple4.of(id, time, price, name));
            }
        });
    }

    private static void newSellers(StreamExecutionEnvironment env) {
        DataStream<Tuple4<Long, Long, Long, String>> events =
                timed(read(env, SELLER, FlinkJobs::readSellers), NEXMARK_LAG, (event, none) -> event.f1);
        JoinFunction<Tuple4<Long, Long, Long, String>, Tuple4<Long, Long, Long, String>, String> row =
                (person, auction) -> (person.f1 + JobRun.WINDOW - 1) / JobRun.WINDOW * JobRun.WINDOW
                        + " " + person.f0 + " " + person.f3 + " " + auction.f2;
        events.filter(event -> !event.f3.isEmpty())
                .join(events.filter(event -> event.f3.isEmpty()))
                .where(person -> person.f0, Types.LONG)
                .equalTo(auction -> auction.f0, Types.LONG)
                .window(TumblingEventTimeWindows.of(Duration.ofMillis(JobRun.WINDOW)))
                .apply(row, Types.STRING)
                .sinkTo(context -> new Rows());
    }

    public static void main(String[] args) throws Exception {
        boolean combines = args[0].endsWith("_combined");
        JobRun.measure(args, run -> {
            StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
            env.getConfig().enableObjectReuse().setAutoWatermarkInterval(10);
            env.setBufferTimeout(10);
            switch (args[1]) {
                case "wordcount" -> wordCount(env, combines);
                case "yahoo" -> yahoo(env);
                case "nexmark5" -> hotItems(env, combines);
                default -> newSellers(env);
            }
            env.execute();
        });
        System.exit(0);
    }
}
