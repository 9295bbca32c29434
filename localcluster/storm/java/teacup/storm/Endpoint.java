package teacup.storm;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.storm.task.TopologyContext;

/** One task's end of the bridge: what a spout and a bolt share. */
abstract class Endpoint {
    protected Link link;
    protected BatchExchanger exchanger;
    private final Link.Handler handler = this::dispatch;
    private String[] streams;

    protected final void connect(TopologyContext context) {
        link = Host.connect(context, this);
        link.begin(Link.START, 0);
        link.send();
        exchanger = BatchExchanger.ofThisThread();
        exchanger.add(this);
    }

    /** Sends the waiting output, and returns whether any of it has left. */
    synchronized boolean send() {
        int before = link.unsent();
        link.send();
        return link.unsent() < before;
    }

    /** Returns whether anything has come. */
    synchronized boolean receive() {
        return link.receive(handler);
    }

    void setHeldBack(boolean heldBack) {
    }

    /** Any thread may call this. */
    abstract void reportError(Throwable error);

    /** Reads the rest of an emit, which starts with its trees and ends with the payload. */
    protected abstract void emit(String stream, int[] receivers, ByteBuffer rest);

    protected abstract void emitUntracked(String stream, List<Object> values);

    protected abstract void handle(byte kind, ByteBuffer content);

    private void dispatch(byte kind, ByteBuffer content) {
        switch (kind) {
            case Link.EMIT -> {
                String stream = streams[content.getInt()];
                int[] receivers = new int[content.getInt()];
                for (int i = 0; i < receivers.length; ++i) {
                    receivers[i] = content.getInt();
                }
                emit(stream, receivers, content);
            }
            case Link.MESSAGE -> emitUntracked(TaskMessage.STREAM, TaskMessage.envelope(content));
            case Link.STREAMS -> {
                streams = new String[content.getInt()];
                for (int i = 0; i < streams.length; ++i) {
                    int size = content.getInt();
                    streams[i] = Link.text(content.slice(content.position(), size)).intern();
                    content.position(content.position() + size);
                }
            }
            default -> handle(kind, content);
        }
    }
}
