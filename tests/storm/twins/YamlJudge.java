import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.shade.org.yaml.snakeyaml.LoaderOptions;
import org.apache.storm.shade.org.yaml.snakeyaml.Yaml;
import org.apache.storm.shade.org.yaml.snakeyaml.constructor.SafeConstructor;

/** Reads each line of its input as Storm reads a value of storm.yaml, and prints that as JSON, or "refused". */
public final class YamlJudge {
  private YamlJudge() {}

  public static void main(String[] args) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        Map<String, Object> read = new Yaml(new SafeConstructor(new LoaderOptions())).load("key: " + line);
        System.out.println(JSONValue.toJSONString(read.get("key")));
      } catch (RuntimeException refusal) {
        System.out.println("refused");
      }
    }
  }
}
