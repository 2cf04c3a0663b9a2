package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * {@code ./dev soak}: traffic, churn and random faults for a long time, and then all is as before.
 */
@Tag("soak")
class SoakTest extends EndToEnd {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 30));
  private static final long SEED = Long.getLong("seed", System.currentTimeMillis());
  private static final int USERS = 4;

  private final Random random = new Random(SEED);
  private final Witness witness = new Witness(api, internet);
  private final Map<Fault.Kind, Integer> faults = new TreeMap<>();

  /** From the end of a node's process until five seconds after its return. */
  private final NavigableMap<Instant, Instant> nodeOutages = new TreeMap<>();

  @Test
  void everythingIsBackAtItsLevelAndNoCredentialWentAstray() {
    System.out.println("Soaking for " + LENGTH.toMinutes() + " minutes, with -Dseed=" + SEED);
    List<Box> steady = List.of(witness.box("steady1"), witness.box("steady2"));
    soak(steady, LENGTH.dividedBy(15), () -> {});
    Fault.pause(Duration.ofSeconds(20)); // for the deleted snapshots to be freed
    Traces traces = Traces.of(stack);
    List<Usage> levels = usages();

    // Postern's own processes last through the second half, so that a leak has time to show.
    Instant half = Instant.now().plus(LENGTH.dividedBy(2));
    soak(steady, LENGTH, () -> strike(Instant.now().isBefore(half)));

    traces.assertNoneAdded();
    report(traces, levels);
    assertThat(witness.wrongs()).isEmpty();
    assertThat(stack.logs() + stack.dumpDatabase()).doesNotContain(Witness.MARK);
  }

  private void soak(List<Box> steady, Duration length, Runnable meanwhile) {
    List<Traffic> traffic = steady.stream().map(Traffic::from).toList();
    var churn = new Churn(api, USERS, random.nextLong());
    for (Instant end = Instant.now().plus(length); Instant.now().isBefore(end); churn.check()) {
      meanwhile.run();
      Fault.pause(Duration.ofSeconds(random.nextInt(5, 20)));
    }
    System.out.println(churn.lives() + " boxes; calls by status: " + churn.stop());
    for (Traffic each : traffic) {
      Traffic.Report report = each.stop();
      System.out.printf(
          "%d steady requests; %d failed%n", report.requests(), report.failures().size());
      assertThat(report.failures())
          .allSatisfy((time, why) ->
              assertThat(nodeOutages.floorEntry(time))
                  .as(time + " " + why)
                  .matches(outage -> outage != null && time.isBefore(outage.getValue())));
    }
  }

  private void strike(boolean mayEndOurs) {
    List<Fault> possible =
        Fault.ALL.stream()
            .filter(each -> mayEndOurs || Stack.OWN.stream().noneMatch(each::ends))
            .toList();
    Fault fault = possible.get(random.nextInt(possible.size()));
    Instant begun = Instant.now();
    System.out.println(begun + " " + fault);
    fault.strike(stack, Duration.ofSeconds(random.nextInt(15)));
    faults.merge(fault.kind(), 1, Integer::sum);
    if (fault.ends("proxy-node")) {
      nodeOutages.put(begun, Instant.now().plusSeconds(5));
    }
  }

  private void report(Traces before, List<Usage> levels) {
    System.out.println("Faults: " + faults + "; requests checked: " + witness.requests());
    Traces now = Traces.of(stack);
    for (String kind : List.of("mount", "cgroup", "vault", "row", "file", "process")) {
      System.out.printf("%s: %d, then %d%n", kind, before.count(kind), now.count(kind));
    }
    try {
      // Pools keep idle threads and connections for a while.
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(() -> assertThat(usages()).zipSatisfy(levels, SoakTest::assertIsBackAt));
    } finally {
      System.out.println(Stack.OWN + ": " + levels + ", then " + usages());
    }
  }

  private static void assertIsBackAt(Usage usage, Usage level) {
    assertThat(usage.mebibytes()).isLessThan(level.mebibytes() * 5 / 4 + 16);
    assertThat(usage.descriptors()).isLessThan(level.descriptors() + 16);
    assertThat(usage.threads()).isLessThan(level.threads() + 16);
  }

  private static List<Usage> usages() {
    return Stack.OWN.stream().map(service -> Usage.of(stack, service)).toList();
  }
}
