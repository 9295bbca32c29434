package teacup.storm;

import java.util.Map;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Storm routes only a stream that has a subscriber. This is that of the letters, none of which is meant for it. */
public final class Postbox implements IBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
    }

    @Override
    public void execute(Tuple tick) {
    }

    @Override
    public void cleanup() {
    }
}
