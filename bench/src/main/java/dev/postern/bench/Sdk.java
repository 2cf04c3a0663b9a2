package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import dev.postern.e2e.Stack;
import dev.postern.e2e.World;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The tasks of {@code sdk.js}, each in a process of its own. */
final class Sdk {
  private static final Path PREFIX = World.TOOLS.resolve("envs/test");

  private Sdk() {}

  /** How long each of the task's calls took. */
  static List<Duration> time(String task, Box box, long count) {
    var env =
        Map.of(
            "LANGSMITH_ENDPOINT", box.api().endpoint(),
            "LANGSMITH_API_KEY", box.api().key(),
            "NODE_PATH", PREFIX.resolve("npm/node_modules").toString());
    Path script = Stack.CHECKOUT.resolve("bench/src/main/resources/sdk.js");
    var argv =
        List.of(
            PREFIX.resolve("bin/node").toString(),
            script.toString(),
            task,
            box.name(),
            Long.toString(count));
    return Host.run(env, argv).output().lines().map(Sdk::seconds).toList();
  }

  static void reportLatency(String title, String task, Box box, Plan.Effort effort) {
    Latency.report(title, effort, time(task, box, effort.calls() * 6L / 5).iterator()::next);
  }

  static Duration seconds(String text) {
    return Duration.ofNanos((long) (Double.parseDouble(text) * 1e9));
  }
}
