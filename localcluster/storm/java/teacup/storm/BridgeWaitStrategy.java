package teacup.storm;

import java.util.Map;
import org.apache.storm.policy.IWaitStrategy;

/**
 * Storm's collectors are safe only on their executor's thread, which a bolt gets only with a tuple. As the wait
 * strategy, this has that thread serve its tasks whenever it has nothing to do. Then it waits as the config asks.
 */
public final class BridgeWaitStrategy implements IWaitStrategy {
    private IWaitStrategy configured;
    private boolean heldBack;

    @Override
    public void prepare(Map<String, Object> conf, WaitSituation situation) {
        heldBack = situation == WaitSituation.BACK_PRESSURE_WAIT;
        String kind = "spout";
        if (heldBack) {
            kind = "backpressure";
        } else if (situation == WaitSituation.BOLT_WAIT) {
            kind = "bolt";
        }
        Object name = ((Map<?, ?>) conf.get("teacup.storm.replaced")).get("topology." + kind + ".wait.strategy");
        try {
            configured = (IWaitStrategy) Class.forName((String) name).getConstructor().newInstance();
        } catch (ReflectiveOperationException error) {
            throw new IllegalArgumentException("cannot make the wait strategy " + name, error);
        }
        configured.prepare(conf, situation);
    }

    @Override
    public int idle(int count) throws InterruptedException {
        BatchExchanger exchanger = BatchExchanger.ofThisThread();
        if (heldBack) {
            exchanger.holdBack();
        } else if (exchanger.idle()) {
            return 0;
        }
        return configured.idle(count);
    }
}
