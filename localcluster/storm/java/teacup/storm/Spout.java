package teacup.storm;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/** Stands for a spout that the host runs, and polls by itself. */
@SuppressWarnings("serial") // Storm makes it by its name.
public final class Spout extends Endpoint implements ISpout {
    private static final long INACTIVE_POLL_NANOS = 5_000_000;

    private SpoutOutputCollector collector;
    private boolean deactivated;
    private Thread inactiveThread;

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
        collector = out;
        connect(context);
    }

    @Override
    public void nextTuple() {
        exchanger.poll();
    }

    @Override
    public synchronized void ack(Object root) {
        link.begin(Link.ACK, Long.BYTES).putLong((Long) root);
    }

    @Override
    public synchronized void fail(Object root) {
        link.begin(Link.FAIL, Long.BYTES).putLong((Long) root);
    }

    @Override
    public synchronized void activate() {
        inactiveThread = null;
        link.begin(Link.ACTIVE, 1).put((byte) 1);
    }

    /**
     * Storm does not lend an inactive spout its thread, yet answers, checkpoints and messages go on. So another thread
     * stands in. That may not root a tree, and the host sends no such emit after its confirmation.
     */
    @Override
    public synchronized void deactivate() {
        deactivated = false;
        link.begin(Link.ACTIVE, 1).put((byte) 0);
        for (int round = 0; !deactivated; ++round) {
            send();
            if (!receive() && !BatchExchanger.pause(round)) {
                return;
            }
        }
        collector.flush();
        inactiveThread = new Thread(this::serveWhileInactive, "teacup-inactive-spout");
        inactiveThread.setDaemon(true);
        inactiveThread.start();
    }

    @Override
    public void close() {
        Host.stop();
    }

    @Override
    void reportError(Throwable error) {
        collector.reportError(error);
    }

    @Override
    protected void emit(String stream, int[] receivers, ByteBuffer rest) {
        long root = rest.getLong();
        collector.emit(stream, new Packet(receivers, Link.rest(rest)), root == 0 ? null : root);
    }

    @Override
    protected void emitUntracked(String stream, List<Object> values) {
        collector.emit(stream, values, null);
    }

    @Override
    protected void handle(byte kind, ByteBuffer content) {
        deactivated = true;
    }

    private void serveWhileInactive() {
        while (true) {
            synchronized (this) {
                if (inactiveThread != Thread.currentThread()) {
                    return;
                }
                send();
                if (receive()) {
                    collector.flush();
                }
            }
            LockSupport.parkNanos(INACTIVE_POLL_NANOS);
        }
    }
}
