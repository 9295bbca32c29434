package teacup.storm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/**
 * Routes messages between tasks. A worker is connected only to tasks that subscribe to its own, but any task in the
 * receiver's worker will do as a gateway. Relay bolts and ackers subscribe to all components, and Storm's schedulers
 * give each worker one or both.
 */
public final class MessageGrouping implements CustomStreamGrouping {
    private static final long serialVersionUID = 1;
    private static final String RELAY_BOLT = "~letters";
    private static final String ACKER = "__acker";

    private transient WorkerTopologyContext context;
    private transient Map<Integer, Object> workerOfTask;
    /** Each other worker's gateway is a task of the relay bolt, or else an acker. */
    private transient Map<Object, Integer> gateways;

    /** Returns whether every message can reach this worker. */
    static boolean isReachable(WorkerTopologyContext worker) {
        Map<Integer, String> components = worker.getTaskToComponent();
        return !components.containsValue(RELAY_BOLT) || worker.getThisWorkerTasks().stream().map(components::get)
            .anyMatch(component -> RELAY_BOLT.equals(component) || ACKER.equals(component));
    }

    @Override
    public void prepare(WorkerTopologyContext worker, GlobalStreamId stream, List<Integer> relays) {
        context = worker;
    }

    @Override
    public List<Integer> chooseTasks(int sender, List<Object> values) {
        followAssignment();
        int receiver = ((Packet) values).receivers()[0];
        if (!workerOfTask.containsKey(receiver)) {
            return List.copyOf(gateways.values());
        }
        // A relay bolt's queue is never full, and an acker would log the envelope.
        Integer gateway = gateways.get(workerOfTask.get(receiver));
        return List.of(gateway != null && isOf(gateway, RELAY_BOLT) ? gateway : receiver);
    }

    private void followAssignment() {
        Map<Integer, Object> latest = context.getTaskToNodePort().get();
        if (latest == workerOfTask) {
            return;
        }
        workerOfTask = latest;
        gateways = new HashMap<>();
        latest.forEach((task, worker) -> {
            boolean isBetter = isOf(task, RELAY_BOLT) || isOf(task, ACKER) && !gateways.containsKey(worker);
            if (isBetter && !context.getThisWorkerTasks().contains(task)) {
                gateways.put(worker, task);
            }
        });
    }

    private boolean isOf(int task, String component) {
        return component.equals(context.getTaskToComponent().get(task));
    }
}
