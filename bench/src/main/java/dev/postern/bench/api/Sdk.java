package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The tasks of {@code sdk.js}, each in a process of its own. */
final class Sdk {

  private Sdk() {}

  /** How long each of the task's calls took. */
  static List<Duration> time(String task, Box box, long count) {
    var env =
        Map.of(
            "LANGSMITH_ENDPOINT", box.api().endpoint(),
            "LANGSMITH_API_KEY", box.api().key(),
            "NODE_PATH", Lab.NODE_MODULES.toString());
    Path script = Lab.RESOURCES.resolve("sdk.js");
    var argv =
        List.of(Lab.NODE_JS.toString(), script.toString(), task, box.name(), Long.toString(count));
    return Host.run(env, argv).output().lines().map(Sdk::seconds).toList();
  }

  static Duration seconds(String text) {
    return Duration.ofNanos((long) (Double.parseDouble(text) * 1e9));
  }
}
