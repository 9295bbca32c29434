package teacup.storm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/** The grouping of every subscription: those of the subscriber's tasks that the host has chosen. */
public final class Chosen implements CustomStreamGrouping {
    private static final long serialVersionUID = 1;

    /** By task id, a list of that task alone if it may be chosen, and otherwise an empty one. */
    private transient List<List<Integer>> alone;

    @Override
    public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> subscribers) {
        int lastTask = Collections.max(context.getTaskToComponent().keySet());
        alone = new ArrayList<>(Collections.nCopies(lastTask + 1, List.of()));
        for (int task : subscribers) {
            alone.set(task, List.of(task));
        }
    }

    @Override
    public List<Integer> chooseTasks(int sender, List<Object> values) {
        int[] receivers = ((Packet) values).receivers();
        if (receivers.length == 1) {
            return alone.get(receivers[0]);
        }
        List<Integer> chosen = new ArrayList<>();
        for (int task : receivers) {
            chosen.addAll(alone.get(task));
        }
        return chosen;
    }
}
