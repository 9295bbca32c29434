package teacup.storm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/**
 * The grouping of letters. A worker has a way only to tasks that subscribe to its own, but any task will do that is
 * in the receiver's worker. Postboxes and ackers subscribe to all, and Storm's schedulers give each worker one or both.
 */
public final class Doors implements CustomStreamGrouping {
    private static final long serialVersionUID = 1;
    private static final String POSTBOX = "~letters";
    private static final String ACKER = "__acker";

    private transient WorkerTopologyContext context;
    private transient Map<Integer, Object> workerOfTask;
    /** For each other worker, a postbox, or else an acker. */
    private transient Map<Object, Integer> doors;

    /** Whether every letter can reach this worker. */
    static boolean isReachable(WorkerTopologyContext worker) {
        Map<Integer, String> components = worker.getTaskToComponent();
        return !components.containsValue(POSTBOX) || worker.getThisWorkerTasks().stream().map(components::get)
            .anyMatch(component -> POSTBOX.equals(component) || ACKER.equals(component));
    }

    @Override
    public void prepare(WorkerTopologyContext worker, GlobalStreamId stream, List<Integer> postboxes) {
        context = worker;
    }

    @Override
    public List<Integer> chooseTasks(int sender, List<Object> values) {
        followAssignment();
        int receiver = ((Packet) values).receivers()[0];
        if (!workerOfTask.containsKey(receiver)) {
            return List.copyOf(doors.values());
        }
        // A postbox's queue is never full, and an acker would log the envelope.
        Integer door = doors.get(workerOfTask.get(receiver));
        return List.of(door != null && isOf(door, POSTBOX) ? door : receiver);
    }

    private void followAssignment() {
        Map<Integer, Object> latest = context.getTaskToNodePort().get();
        if (latest == workerOfTask) {
            return;
        }
        workerOfTask = latest;
        doors = new HashMap<>();
        latest.forEach((task, worker) -> {
            boolean isBetter = isOf(task, POSTBOX) || isOf(task, ACKER) && !doors.containsKey(worker);
            if (isBetter && !context.getThisWorkerTasks().contains(task)) {
                doors.put(worker, task);
            }
        });
    }

    private boolean isOf(int task, String component) {
        return component.equals(context.getTaskToComponent().get(task));
    }
}
