package dev.postern.bench.api;

import static com.google.common.base.Preconditions.checkState;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import io.vertx.core.json.JsonObject;

/** {@code glob} and {@code grep}, beside commands that do the same in the box. */
final class Search implements Workload {
  @Override
  public void run(Lab lab) {
    for (int copies : Trees.COPIES) {
      Box box = lab.newBox();
      String size = Trees.plant(box, copies);
      int calls = Math.max(3, lab.effort().calls() / 10 / copies);
      compare("glob", box, size, calls, "**/test_*.py", "find /tree -name 'test_*.py'");
      compare(
          "grep",
          box,
          size,
          calls,
          "DeprecationWarning",
          "LC_ALL=C grep -rFI DeprecationWarning /tree");
      box.delete();
    }
  }

  private static void compare(
      String call, Box box, String size, int calls, String pattern, String command) {
    String request = JsonObject.of("path", "/tree", "pattern", pattern, "limit", 10_000).encode();
    long expected = box.run(command).output().lines().count();
    new Latency("%s of %s, for %,d matches".formatted(call, size, expected), calls)
        .by("a command", () -> box.run(command).output())
        .by(
            "REST",
            () -> {
              JsonObject reply =
                  box.api().send("POST", box.dataplaneUrl() + "/" + call, request).ok().json();
              int found = reply.getJsonArray("matches").size();
              checkState(found == expected, "%s found %s, not %s", call, found, expected);
            })
        .bySdk(call, box)
        .report();
  }
}
