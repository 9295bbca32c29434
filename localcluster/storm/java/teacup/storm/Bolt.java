package teacup.storm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Stands for a bolt that the host runs. */
@SuppressWarnings("serial") // Storm makes it by its name.
public final class Bolt extends Endpoint implements IBolt {
    private static final int BATCH_BYTES = 16 << 10;
    private static final int FULL_BYTES = 48 << 10;
    private static final int OVERFULL_BYTES = 1 << 20;
    private static final int UNTRACKED = -1;

    private OutputCollector collector;
    private boolean heldBack;
    // The host has yet to answer these tuples, and knows each by its slot in this array.
    private Tuple[] kept = new Tuple[0];
    private int[] freeSlots = new int[0];
    private int free;

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
        collector = out;
        connect(context);
    }

    @Override
    public void execute(Tuple input) {
        // Anything else is an envelope or a tick. The host makes its own ticks.
        if (input.getValue(0) instanceof byte[] payload) {
            int slot = input.getMessageId().getAnchorsToIds().isEmpty() ? UNTRACKED : keep(input);
            link.begin(Link.TUPLE, 2 * Integer.BYTES + payload.length).putInt(input.getSourceTask()).putInt(slot)
                .put(payload);
            if (slot == UNTRACKED) {
                collector.ack(input); // This keeps Storm's counts right.
            }
        }
        if (link.unsent() >= BATCH_BYTES) {
            awaitRoom();
        } else {
            exchanger.exchangeIfOverdue();
        }
    }

    @Override
    public void cleanup() {
        Host.stop();
    }

    @Override
    void setHeldBack(boolean now) {
        if (heldBack != now) {
            heldBack = now;
            link.begin(Link.HELD_BACK, 1).put((byte) (now ? 1 : 0));
        }
    }

    @Override
    void reportError(Throwable error) {
        collector.reportError(error);
    }

    @Override
    protected void emit(String stream, int[] receivers, ByteBuffer rest) {
        Tuple[] anchors = new Tuple[rest.getInt()];
        for (int i = 0; i < anchors.length; ++i) {
            anchors[i] = kept[rest.getInt()];
        }
        collector.emit(stream, anchors.length == 0 ? null : Arrays.asList(anchors),
            new Packet(receivers, Link.rest(rest)));
    }

    @Override
    protected void emitUntracked(String stream, List<Object> values) {
        collector.emit(stream, null, values);
    }

    @Override
    protected void handle(byte kind, ByteBuffer content) {
        int slot = content.getInt();
        switch (kind) {
            case Link.ACK -> collector.ack(release(slot));
            case Link.FAIL -> collector.fail(kept[slot]);
            case Link.FORGET -> release(slot);
            case Link.RESET_TIMEOUT -> collector.resetTimeout(kept[slot]);
            default -> throw new IllegalStateException("a frame of kind " + kind);
        }
    }

    // Storm passes on what a full receiver has refused only between two calls, so after any output this one ends.
    private void awaitRoom() {
        for (int round = 0;; ++round) {
            boolean received = exchanger.exchange();
            int limit = received ? OVERFULL_BYTES : FULL_BYTES;
            if (link.unsent() < limit) {
                return;
            }
            if (!received && !BatchExchanger.pause(round)) {
                return;
            }
        }
    }

    private int keep(Tuple input) {
        if (free == 0) {
            int before = kept.length;
            kept = Arrays.copyOf(kept, 2 * before + 1);
            freeSlots = new int[kept.length];
            for (int slot = before; slot < kept.length; ++slot) {
                freeSlots[free] = slot;
                ++free;
            }
        }
        --free;
        int slot = freeSlots[free];
        kept[slot] = input;
        return slot;
    }

    private Tuple release(int slot) {
        Tuple tuple = kept[slot];
        kept[slot] = null;
        freeSlots[free] = slot;
        ++free;
        return tuple;
    }
}
