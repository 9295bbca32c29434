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

/**
 * Word count ("CORPUS acked|unacked BATCH") or the life cycle (no arguments) on Storm's own LocalCluster. Prints
 * "result VALUE". Each case has a JVM to itself, because closing a busy LocalCluster can halt the process.
 */
public final class LocalClusterPeer {
    private static final AtomicLong UNCOUNTED = new AtomicLong();
    private static volatile List<String> lines;
    private static volatile CountDownLatch done;
    private static volatile long timedWords;
    private static volatile long warmedAt;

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
            long left = UNCOUNTED.decrementAndGet();
            if (left == timedWords) {
                warmedAt = System.nanoTime();
            } else if (left == 0) {
                done.countDown();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) { }
    }

    /** Returns when the text has been counted twice: once to warm up, and once on the clock. */
    static void countTwice(LocalCluster cluster, List<String> text, boolean acking, int batch) throws Exception {
        lines = text;
        done = new CountDownLatch(1);
        UNCOUNTED.set(0);
        text.forEach(line -> forEachWord(line, word -> UNCOUNTED.incrementAndGet()));
        timedWords = UNCOUNTED.get();
        UNCOUNTED.addAndGet(timedWords);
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
        cluster.submitTopology("peer", conf, builder.createTopology());
        done.await();
    }

    static double wordsPerSecond(String corpus, boolean acking, int batch) throws Exception {
        countTwice(new LocalCluster(), Files.readAllLines(Path.of(corpus)), acking, batch);
        return timedWords * 1e9 / (System.nanoTime() - warmedAt);
    }

    static double lifeCycleMicros() throws Exception {
        long start = System.nanoTime();
        try (LocalCluster cluster = new LocalCluster()) {
            countTwice(cluster, List.of("one"), true, 1);
        }
        return (System.nanoTime() - start) / 1e3;
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            lifeCycleMicros(); // Warms up.
            System.out.println("result " + lifeCycleMicros());
        } else {
            System.out.println("result " + wordsPerSecond(args[0], args[1].equals("acked"), Integer.parseInt(args[2])));
        }
        Runtime.getRuntime().halt(0);
    }
}
