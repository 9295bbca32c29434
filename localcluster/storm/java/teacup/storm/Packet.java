package teacup.storm;

import java.util.ArrayList;
import java.util.List;

/** The values of a Storm tuple, with the receivers that the host has chosen for it. */
public final class Packet extends ArrayList<Object> {
    private static final long serialVersionUID = 1;

    private final transient int[] receivers;

    /** Kryo needs this constructor, though it meets a packet only in the event log. */
    public Packet() {
        receivers = new int[0];
    }

    /** The packet's one value holds a whole tuple of Teacup's. */
    Packet(int[] receivers, byte[] payload) {
        super(1);
        this.receivers = receivers;
        add(payload);
    }

    Packet(int receiver, List<Object> values) {
        super(values);
        receivers = new int[] {receiver};
    }

    int[] receivers() {
        return receivers;
    }
}
