package teacup.storm;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Decides when the tasks of one executor exchange their batches with the host. */
final class BatchExchanger {
    private static final ThreadLocal<BatchExchanger> OF_THREAD = ThreadLocal.withInitial(BatchExchanger::new);
    /** Each batch wakes a thread of the host, so a small one waits this long after the one before. */
    private static final long GATHERING_NANOS = 250_000;
    private static final long LONGEST_NANOS = 1_000_000;
    private static final long SHORT_WAIT_NANOS = 50_000;
    private static final int CALLS_BETWEEN_LOOKS = 32;

    private final List<Endpoint> endpoints = new ArrayList<>();
    private long sentAt = System.nanoTime() - LONGEST_NANOS;
    private long exchangedAt = sentAt;
    private int calls;

    static BatchExchanger ofThisThread() {
        return OF_THREAD.get();
    }

    void add(Endpoint endpoint) {
        endpoints.add(endpoint);
    }

    /** Returns whether anything has come. */
    boolean exchange() {
        return exchange(true);
    }

    /** Sends a small batch only if its time has come. */
    boolean poll() {
        return exchange(System.nanoTime() - sentAt >= GATHERING_NANOS);
    }

    /** Follows each tuple, so that a busy task does not leave the others of its executor unserved. */
    void exchangeIfOverdue() {
        ++calls;
        if (calls % CALLS_BETWEEN_LOOKS == 0 && System.nanoTime() - exchangedAt >= LONGEST_NANOS) {
            exchange();
        }
    }

    /** Returns false if nothing is expected soon, so that the executor may as well sleep. */
    boolean idle() {
        if (endpoints.isEmpty()) {
            return false;
        }
        if (poll()) {
            return true;
        }
        if (System.nanoTime() - sentAt >= 2 * GATHERING_NANOS) {
            return false;
        }
        LockSupport.parkNanos(SHORT_WAIT_NANOS);
        return true;
    }

    /** A receiver is full. The host's output stays in its socket, which holds the host back in turn. */
    void holdBack() {
        for (Endpoint endpoint : endpoints) {
            endpoint.setHeldBack(true);
            endpoint.send();
        }
    }

    /** Waits a little for the host, and longer with each round. Returns false if the executor is to end. */
    static boolean pause(int round) {
        LockSupport.parkNanos(Math.min(LONGEST_NANOS, SHORT_WAIT_NANOS * (round + 1L)));
        return !Thread.currentThread().isInterrupted();
    }

    private boolean exchange(boolean sends) {
        exchangedAt = System.nanoTime();
        boolean received = false;
        for (Endpoint endpoint : endpoints) {
            endpoint.setHeldBack(false);
            if (sends && endpoint.send()) {
                sentAt = exchangedAt;
            }
            if (endpoint.receive()) {
                received = true;
            }
        }
        return received;
    }
}
