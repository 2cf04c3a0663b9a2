package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Boxes outlive their node's process, and a node catches up with what it has missed. */
class NodeOutageTest extends EndToEnd {
  private final Witness witness = new Witness(api, internet);
  private final Box busy = witness.box("busy");

  @AfterEach
  void noCredentialWentAstray() {
    assertThat(witness.wrongs()).isEmpty();
  }

  @Test
  void aKilledNodesBoxesKeepTheirProcessesFilesAndAddressesAndCarryOn() {
    Traffic traffic = Traffic.from(busy);
    String talker = "while head -c 99999 /dev/zero >&2 && echo; do echo >>/alive; sleep 0.1; done";
    var _ = Together.start(() -> busy.run(talker));
    busy.run("until [ $(wc -l </alive) -gt 3 ]; do sleep 0.1; done").output();

    stack.kill("proxy-node");
    await().during(Duration.ofMillis(500)).until(witness::requests, isSteady());
    assertThat(
            api.send("POST", busy.dataplaneUrl() + "/execute", "{\"command\": \"true\"}").status())
        .isEqualTo(503);
    stack.up();
    Instant deadline = Instant.now().plusSeconds(5);
    witness.awaitMoreRequests();

    busy.run("rm /alive; until [ -e /alive ]; do sleep 0.1; done", Duration.ofSeconds(5)).output();
    Traffic.Report report = traffic.stop();
    assertThat(report.failures()).isNotEmpty();
    assertThat(report.failures().keySet()).allMatch(deadline::isAfter);
    // A client tries a failed connection again, and would take a refusal for the policy's word.
    assertThat(report.failures().values()).noneMatch(failure -> failure.matches("\\S+ \\d{3} .*"));
  }

  @Test
  @Tag("full")
  void aNodeThatIsCutOffIsNotSaidToEnforceAnythingAndConvergesOnceItIsBack() {
    Box deleted = witness.box("deleted");
    Box stopped = witness.box("stopped");
    Traffic traffic = Traffic.from(busy);

    try (var _ = Cut.dropping(stack, "sandbox-api", "proxy-node")) {
      List<Supplier<Api.Reply>> changes =
          List.of(
              () -> busy.patch(Witness.config("busy", 1)),
              () -> Witness.share(api, 1),
              () -> api.send("POST", stopped.path() + "/stop", ""),
              () -> api.send("DELETE", deleted.path(), ""));
      assertThat(Together.get(changes))
          .allSatisfy(reply -> {
            assertThat(reply.status()).isEqualTo(503);
            assertThat(reply.body()).contains("is stored");
          });
      await().atMost(Duration.ofMinutes(2)).until(() -> busy.status().equals("failed"));
      witness.awaitMoreRequests();
    }

    // Watched from outside, since a call to the box would bring it up to date by itself.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> witness.last().equals(new Witness.Seen(1, 1)));
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> {
          assertThat(busy.status()).isEqualTo("ready");
          assertThat(api.get(deleted.path()).status()).isEqualTo(404);
          assertThat(stack.metrics("proxy-node"))
              .contains("postern_sandboxes{state=\"running\"} 1.0");
        });
    traffic.assertUnharmed();
  }

  private static Predicate<Long> isSteady() {
    var last = new AtomicLong(-1);
    return count -> last.getAndSet(count) == count;
  }
}
