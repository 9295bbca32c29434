package teacup.storm;

import java.util.Map;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Subscribes to all messages, so that every worker connects to this bolt's. It gets only envelopes. */
public final class RelayBolt implements IBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
    }

    @Override
    public void execute(Tuple envelope) {
    }

    @Override
    public void cleanup() {
    }
}
