package teacup.storm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/** Every subscription has this grouping, which picks those of the subscriber's tasks that the host has chosen. */
public final class HostGrouping implements CustomStreamGrouping {
    private static final long serialVersionUID = 1;

    /** For each task id, this holds a list of that one task if it subscribes, and otherwise an empty list. */
    private transient List<List<Integer>> singletons;

    @Override
    public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> subscribers) {
        int lastTask = Collections.max(context.getTaskToComponent().keySet());
        singletons = new ArrayList<>(Collections.nCopies(lastTask + 1, List.of()));
        for (int task : subscribers) {
            singletons.set(task, List.of(task));
        }
    }

    @Override
    public List<Integer> chooseTasks(int sender, List<Object> values) {
        int[] receivers = ((Packet) values).receivers();
        if (receivers.length == 1) {
            return singletons.get(receivers[0]);
        }
        List<Integer> chosen = new ArrayList<>();
        for (int task : receivers) {
            chosen.addAll(singletons.get(task));
        }
        return chosen;
    }
}
