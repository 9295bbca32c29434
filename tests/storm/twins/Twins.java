import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.topology.base.BaseWindowedBolt.Count;
import org.apache.storm.topology.base.BaseWindowedBolt.Duration;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.windowing.TupleWindow;

/** The scenarios "twin" and "invalid" of tests/subjects, on Storm's own classes. Twins FILE MISTAKE... */
public final class Twins {
    static synchronized void appendLine(String file, String line) {
        try {
            Files.writeString(Path.of(file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static final class Script extends BaseRichSpout {
        private final String file;
        private final boolean reliable;
        private final long[] items;
        private SpoutOutputCollector out;
        private int next;

        Script(String file, boolean reliable, long... items) {
            this.file = file;
            this.reliable = reliable;
            this.items = items;
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
            out = collector;
        }

        @Override
        public void nextTuple() {
            if (next < items.length) {
                out.emit(new Values(items[next], next), reliable ? Integer.valueOf(next) : null);
                ++next;
            }
        }

        @Override
        public void ack(Object id) {
            appendLine(file, "ack amounts " + id);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key", "index"));
        }
    }

    static final class Witness extends BaseBasicBolt {
        private final String file;
        private int task;

        Witness(String file) {
            this.file = file;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            task = context.getThisTaskId();
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector out) {
            appendLine(file, "got partial " + task + " " + input.getValue(1) + " " + input.getSourceTask() + " "
                + input.getValue(0));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key"));
        }
    }

    static final class WindowWitness extends BaseWindowedBolt {
        private final String file;
        private final String name;

        WindowWitness(String file, String name) {
            this.file = file;
            this.name = name;
        }

        static List<Long> sorted(List<Tuple> tuples) {
            return tuples.stream().map(tuple -> tuple.getLong(0)).sorted().toList();
        }

        @Override
        public void execute(TupleWindow window) {
            appendLine(file, "window " + name + " " + sorted(window.get()) + " " + sorted(window.getNew()) + " "
                + sorted(window.getExpired()));
        }
    }

    static final class StateWitness extends BaseStatefulBolt<KeyValueState<String, Long>> {
        private final String file;
        private KeyValueState<String, Long> state;
        private OutputCollector out;

        StateWitness(String file) {
            this.file = file;
        }

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            out = collector;
        }

        @Override
        public void initState(KeyValueState<String, Long> given) {
            state = given;
            appendLine(file, "state init");
        }

        @Override
        public void prePrepare(long txid) {
            appendLine(file, "state prepare " + txid);
        }

        @Override
        public void preCommit(long txid) {
            appendLine(file, "state commit " + txid);
        }

        @Override
        public void execute(Tuple input) {
            state.put("sum", state.get("sum", 0L) + input.getLong(0));
            appendLine(file, "sum " + state.get("sum"));
            out.ack(input);
        }
    }

    static void submitTwin(String file) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("times",
            new Script(file, false, 1000, 4000, 2500, 5000, 7000, 6000, 9999, 10000, 12000, 11000, 14000, 100000));
        builder.setBolt("tumbling", new WindowWitness(file, "tumbling").withTumblingWindow(Count.of(5)))
            .globalGrouping("times");
        builder.setBolt("sliding", new WindowWitness(file, "sliding").withWindow(Count.of(5), Count.of(2)))
            .globalGrouping("times");
        builder.setBolt("event", new WindowWitness(file, "event").withWindow(Duration.seconds(6), Duration.seconds(2))
            .withTimestampField("key").withLag(Duration.seconds(2))).globalGrouping("times");
        builder.setBolt("partial", new Witness(file), 5).partialKeyGrouping("times", new Fields("key"));
        builder.setSpout("amounts", new Script(file, true, 1, 2, 3));
        builder.setBolt("state", new StateWitness(file)).globalGrouping("amounts");
        StormSubmitter.submitTopology("twin", new Config(), builder.createTopology());
    }

    static void submitWith(String mistake) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("spout", new Script("", false));
        BoltDeclarer bolt = builder.setBolt(mistake.equals("id") ? "__bolt" : "bolt", new Witness(""));
        bolt.fieldsGrouping(mistake.equals("component") ? "nobody" : "spout",
            mistake.equals("stream") ? "nothing" : "default", new Fields(mistake.equals("field") ? "other" : "key"));
        if (mistake.equals("cycle")) {
            bolt.shuffleGrouping("bolt");
        }
        Config conf = new Config();
        conf.setNumWorkers(mistake.equals("workers") ? -1 : 1);
        StormSubmitter.submitTopology(mistake.equals("name") ? "a.b" : mistake, conf, builder.createTopology());
    }

    public static void main(String[] args) throws Exception {
        submitTwin(args[0]);
        for (String mistake : List.of(args).subList(1, args.length)) {
            try {
                submitWith(mistake);
            } catch (Exception refusal) {
                System.out.println("refused " + mistake);
            }
        }
    }
}
