package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * Steady requests from a box to the {@link Witness}: decrypted, passed through and in clear, on new
 * and on kept connections. They need no service but the node.
 */
final class Traffic {
  /**
   * @param failures each as the time at which its request ended, and the cause
   */
  record Report(int requests, Map<Instant, String> failures, Duration slowest) {}

  private final Box box;

  private Traffic(Box box) {
    this.box = box;
  }

  static Traffic from(Box box, Duration pause) {
    String script = Host.read(Stack.CHECKOUT.resolve("e2e/src/test/clients/traffic.py"));
    box.run(
            "cat >/traffic.py <<'END'\n%s\nEND\nrm -f /stop /report; setsid --fork python3 /traffic.py %s %d &>/traffic.log"
                .formatted(script, box.name(), pause.toMillis()))
        .output();
    return new Traffic(box);
  }

  static Traffic from(Box box) {
    return from(box, Duration.ofMillis(50));
  }

  /** Fails if its process did not last until now. */
  Report stop() {
    var report =
        new JsonObject(
            box.run(
                    "touch /stop; until [ -e /report ]; do pgrep -x python3 >/dev/null || break; sleep 0.05; done; cat /traffic.log >&2; cat /report")
                .output());
    var failures = new TreeMap<Instant, String>();
    report
        .getJsonObject("failures")
        .forEach(each ->
            failures.put(
                Instant.EPOCH.plusNanos(Long.parseLong(each.getKey())), (String) each.getValue()));
    return new Report(
        report.getInteger("requests"), failures, Duration.ofMillis(report.getLong("slowest")));
  }

  Report assertUnharmed() {
    Report report = stop();
    assertThat(report.failures()).isEmpty();
    assertThat(report.requests()).isPositive();
    return report;
  }
}
