package teacup.storm;

import java.util.Map;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Subscribes to all letters, so that each worker has a way to its worker. It gets only their envelopes. */
public final class Postbox implements IBolt {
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
