import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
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

/** "CORPUS FOLDER acked|unacked" submits the topology of word_count.cpp, written in Java. */
public final class ClusterWordCount {
    static final class Lines extends BaseRichSpout {
        private final String corpus;
        private final boolean tracked;
        private List<String> lines;
        private SpoutOutputCollector out;
        private long sent;

        Lines(String corpus, boolean tracked) {
            this.corpus = corpus;
            this.tracked = tracked;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            out = collector;
            try (Stream<String> all = Files.lines(Path.of(corpus))) {
                lines = all.limit(200_000).toList();
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }

        @Override
        public void nextTuple() {
            ++sent;
            out.emit(new Values(lines.get((int) (sent % lines.size()))), tracked ? Long.valueOf(sent) : null);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("line"));
        }
    }

    static final class Count extends BaseBasicBolt {
        private final Map<String, long[]> counts = new HashMap<>();
        private String file;
        private long words;
        private long noteAt;

        Count(String folder) {
            file = folder;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            file += "/" + context.getThisTaskId();
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            ++counts.computeIfAbsent(input.getString(0), word -> new long[1])[0];
            if (++words % 1024 != 0 || System.currentTimeMillis() < noteAt) {
                return;
            }
            long now = System.currentTimeMillis();
            noteAt = now + 1000;
            try {
                Files.writeString(Path.of(file), now / 1e3 + " " + words + "\n", StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) { }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("lines", new Lines(args[0], args[2].equals("acked")));
        builder.setBolt("split", new LocalClusterPeer.Split(), 2).shuffleGrouping("lines");
        builder.setBolt("count", new Count(args[1]), 2).fieldsGrouping("split", new Fields("word"));
        Config conf = new Config();
        conf.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true); // Shuffle is even, as Teacup's is.
        StormSubmitter.submitTopology("words", conf, builder.createTopology());
    }
}
