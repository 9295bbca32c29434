import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.utils.ConfigUtils;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;
import org.apache.storm.validation.ConfigValidation;

/**
 * Prints every config key that Storm knows, as a list in JSON. Then it reads lines of JSON, each a topology's name or
 * a value, and prints for a name whether Storm takes it, and for a value the topology keys that may not have it.
 */
public final class ConfigJudge {
  private ConfigJudge() {}

  public static void main(String[] args) throws IOException, IllegalAccessException {
    Set<String> keys = new TreeSet<>(Utils.readDefaultConfig().keySet());
    for (Class<?> owner : List.of(Config.class, DaemonConfig.class)) {
      for (Field field : owner.getDeclaredFields()) {
        if (ConfigValidation.isFieldAllowed(field)) {
          keys.add((String) field.get(null));
        }
      }
    }
    say(List.copyOf(keys));
    keys.removeIf(key -> !key.startsWith("topology."));

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Map<?, ?> question = (Map<?, ?>) JSONValue.parse(line);
      if (question.containsKey("name")) {
        say(takesName((String) question.get("name")));
      } else {
        say(keys.stream().filter(key -> !takesSetting(key, question.get("value"))).toList());
      }
    }
  }

  /** The mark tells it from Storm's log. */
  private static void say(Object verdict) {
    System.out.println("verdict " + JSONValue.toJSONString(verdict));
  }

  private static boolean takesName(String name) {
    try {
      Utils.validateTopologyName(name);
      return Utils.BLOB_KEY_PATTERN.matcher(ConfigUtils.masterStormJarKey(name + "-1-1")).matches();
    } catch (IllegalArgumentException refusal) {
      return false;
    }
  }

  /** After the validator, it reads some keys as Nimbus or a worker would. */
  private static boolean takesSetting(String key, Object value) {
    Config conf = new Config();
    conf.put(key, value);
    try {
      ConfigValidation.validateTopoConf(conf);
      if (key.equals(Config.TOPOLOGY_STATS_SAMPLE_RATE)) {
        ConfigUtils.mkStatsSampler(conf);
      } else if (key.equals(Config.TOPOLOGY_MIN_REPLICATION_COUNT)
          || key.equals(Config.TOPOLOGY_MAX_REPLICATION_WAIT_TIME_SEC)) {
        ObjectReader.getInt(value);
      } else if (key.equals(Config.TOPOLOGY_EVENTLOGGER_EXECUTORS)) {
        ObjectReader.getInt(value, 0);
      }
      return value != null || !key.equals(Config.TOPOLOGY_WORKER_NIMBUS_THRIFT_CLIENT_USE_TLS);
    } catch (RuntimeException refusal) {
      return false;
    }
  }
}
