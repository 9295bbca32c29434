package teacup.storm;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A message to a task in another worker. A spout has no input, and a bolt's may be full, so a message goes to the
 * host as soon as its worker reads it from the network. The task that it was sent to gets the empty envelope.
 */
public final class TaskMessage implements KryoSerializable {
    static final String STREAM = "$letter";

    private byte[] content;

    /** Kryo needs this constructor. */
    public TaskMessage() {
    }

    /** A spout takes a tuple of any stream as an answer for a tree, so the first two values name none. */
    static Packet envelope(ByteBuffer frame) {
        int receiver = frame.getInt(frame.position());
        TaskMessage message = new TaskMessage();
        message.content = Link.rest(frame);
        return new Packet(receiver, List.of(0L, 0L, message));
    }

    @Override
    public void write(Kryo kryo, Output output) {
        output.writeInt(content.length);
        output.writeBytes(content);
    }

    @Override
    public void read(Kryo kryo, Input input) {
        Host.deliver(input.readBytes(input.readInt()));
    }
}
