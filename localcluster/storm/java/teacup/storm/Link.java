package teacup.storm;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/** Frames on a socket to the C++ host; src/bridge/wire.hpp describes them. One thread may write while one reads. */
final class Link {
    // To the host.
    static final byte HELLO = 1;
    static final byte START = 2;
    static final byte TUPLE = 3;
    static final byte HELD_BACK = 4;
    static final byte ACTIVE = 5;
    // Both ways.
    static final byte ACK = 6;
    static final byte FAIL = 7;
    static final byte MESSAGE = 8;
    // From the host.
    static final byte STREAMS = 9;
    static final byte EMIT = 10;
    static final byte FORGET = 11;
    static final byte RESET_TIMEOUT = 12;
    static final byte DEACTIVATED = 13;
    static final byte LOG = 14;
    static final byte ERROR = 15;
    static final byte FATAL = 16;
    static final byte METRIC = 17;

    /** Handles one frame, whose content lies between the buffer's position and its limit. */
    interface Handler {
        void handle(byte kind, ByteBuffer content);
    }

    private static final int READ_BYTES = 32 << 10;
    private static final int WRITE_BYTES = 128 << 10;

    private final SocketChannel channel;
    // Each is filled up to its position. A frame that is larger gets a buffer of its own, on the heap.
    private final ByteBuffer usualIn = ByteBuffer.allocateDirect(READ_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer usualOut = ByteBuffer.allocateDirect(WRITE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private ByteBuffer in = usualIn;
    private ByteBuffer out = usualOut;
    private int sent;
    private boolean open = true;

    Link(SocketChannel channel) {
        this.channel = channel;
    }

    static byte[] rest(ByteBuffer content) {
        byte[] bytes = new byte[content.remaining()];
        content.get(bytes);
        return bytes;
    }

    static String text(ByteBuffer content) {
        return new String(rest(content), StandardCharsets.UTF_8);
    }

    /** Returns the buffer into which exactly {@code size} bytes of content must be put. */
    ByteBuffer begin(byte kind, int size) {
        int whole = Integer.BYTES + 1 + size;
        if (out.remaining() < whole) {
            out.flip().position(sent);
            sent = 0;
            boolean fits = out.remaining() + whole <= out.capacity() / 2;
            out = fits ? out.compact() : larger(out, 2L * out.remaining() + whole);
        }
        return out.putInt(size + 1).put(kind);
    }

    int unsent() {
        return out.position() - sent;
    }

    /** Sends what the socket takes. Once the host has gone, all is dropped. */
    void send() {
        try {
            while (unsent() > 0) {
                int took = channel.write(out.slice(sent, Math.min(unsent(), WRITE_BYTES)));
                if (took == 0) {
                    break;
                }
                sent += took;
            }
        } catch (IOException gone) {
            sent = out.position();
        }
        if (unsent() == 0) {
            out = usualOut.clear();
            sent = 0;
        }
    }

    boolean isOpen() {
        return open;
    }

    /** Reads once, and handles each whole frame. Returns whether anything has come. */
    boolean receive(Handler handler) {
        int got;
        try {
            got = channel.read(in.limit(Math.min(in.capacity(), in.position() + READ_BYTES)));
        } catch (IOException gone) {
            got = -1;
        }
        open = got >= 0;
        if (got <= 0) {
            return false;
        }
        int end = in.position();
        int at = 0;
        while (end - at >= Integer.BYTES && in.getInt(at) <= end - at - Integer.BYTES) {
            int next = at + Integer.BYTES + in.getInt(at);
            in.limit(next).position(at + Integer.BYTES);
            handler.handle(in.get(), in);
            in.limit(end);
            at = next;
        }
        keepRest(at, end);
        return true;
    }

    private void keepRest(int at, int end) {
        int needed = end - at >= Integer.BYTES ? Integer.BYTES + in.getInt(at) : 0;
        if (at == 0 && needed <= in.capacity()) {
            in.limit(end).position(end);
            return;
        }
        in.limit(end).position(at);
        if (needed > READ_BYTES) {
            in = larger(in, needed);
        } else {
            in = in == usualIn ? in.compact() : usualIn.clear().put(in);
        }
    }

    private static ByteBuffer larger(ByteBuffer rest, long capacity) {
        int bytes = Math.toIntExact(Math.max(capacity, 2 * WRITE_BYTES));
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN).put(rest);
    }
}
