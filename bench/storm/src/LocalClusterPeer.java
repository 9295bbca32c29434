import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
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

/** Word count and the life cycle on Storm's own LocalCluster. Prints "result NAME FIGURE VALUE" lines. */
public final class LocalClusterPeer {
    private static final AtomicLong UNCOUNTED = new AtomicLong();
    private static volatile List<String> lines;
    private static volatile CountDownLatch done;
    private static volatile long firstEmit;

    static void forEachWord(String line, Consumer<String> visit) {
        for (int at = 0; at < line.length(); ++at) {
            int start = at;
            while (at < line.length() && line.charAt(at) > ' ') {
                ++at;
            }
            if (at > start) {
                visit.accept(line.substring(start, at));
            }
        }
    }

    static final class Lines extends BaseRichSpout {
        private final boolean acking;
        private SpoutOutputCollector out;
        private int next;

        Lines(boolean acking) {
            this.acking = acking;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            out = collector;
        }

        @Override
        public void nextTuple() {
            if (next == 0) {
                firstEmit = System.nanoTime();
            }
            // It goes round until the count is reached, because the last, partly filled batches may never leave.
            if (done.getCount() > 0) {
                out.emit(new Values(lines.get(next % lines.size())), acking ? Integer.valueOf(next) : null);
                ++next;
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("line"));
        }
    }

    static final class Split extends BaseBasicBolt {
        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            forEachWord(input.getString(0), word -> out.emit(new Values(word)));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }

    static final class Count extends BaseBasicBolt {
        private final Map<String, long[]> counts = new HashMap<>();

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            ++counts.computeIfAbsent(input.getString(0), word -> new long[1])[0];
            if (UNCOUNTED.decrementAndGet() == 0) {
                done.countDown();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) { }
    }

    /** Words a second, from the first emit until as many words as the text has have been counted. */
    static double run(List<String> text, boolean acking, int batch) throws Exception {
        lines = text;
        done = new CountDownLatch(1);
        UNCOUNTED.set(0);
        text.forEach(line -> forEachWord(line, word -> UNCOUNTED.incrementAndGet()));
        final long words = UNCOUNTED.get();
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("lines", new Lines(acking));
        builder.setBolt("split", new Split(), 2).shuffleGrouping("lines");
        builder.setBolt("count", new Count(), 2).fieldsGrouping("split", new Fields("word"));
        Config conf = new Config();
        conf.setNumAckers(acking ? 1 : 0);
        conf.setMaxSpoutPending(20_000);
        conf.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, batch);
        conf.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        conf.put(Config.TOPOLOGY_STATS_SAMPLE_RATE, 0.001);
        try (LocalCluster cluster = new LocalCluster()) {
            cluster.submitTopology("peer", conf, builder.createTopology());
            done.await();
            return words * 1e9 / (System.nanoTime() - firstEmit);
        }
    }

    public static void main(String[] args) throws Exception {
        List<String> corpus = Files.readAllLines(Path.of(args[0]));
        run(corpus.subList(0, corpus.size() / 2), true, 100); // Warms up.
        for (int batch : new int[] {100, 1000}) {
            System.out.println("result storm/unacked/" + batch + " per_second " + run(corpus, false, batch));
            System.out.println("result storm/acked/" + batch + " per_second " + run(corpus, true, batch));
        }
        long start = System.nanoTime();
        run(List.of("one"), true, 1);
        System.out.println("result storm/lifecycle microseconds " + (System.nanoTime() - start) / 1e3);
        Runtime.getRuntime().halt(0);
    }
}
