package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A running box needs nothing but its node. Calls that need more are refused, until it is back. */
class OutageTest extends EndToEnd {
  /** What SDKs give a call. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Witness witness = new Witness(api, internet);
  private final Box busy = witness.box("busy");
  private final Traffic traffic = Traffic.from(busy);

  private final Box asleep = witness.box("asleep");

  OutageTest() {
    api.send("POST", asleep.path() + "/stop", "").ok();
  }

  @AfterEach
  void noRequestFailedAndEverythingWorksAgain() {
    stack.up();
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(() -> Witness.share(api, 2).ok());
    busy.patch(Witness.config("busy", 2)).ok();
    assertThat(Witness.ask(busy)).isEqualTo(new Witness.Seen(2, 2));
    assertThat(Witness.ask(witness.box("later"))).isEqualTo(new Witness.Seen(0, 2));
    assertThat(Witness.ask(asleep)).isEqualTo(new Witness.Seen(0, 2));
    traffic.assertUnharmed();
    assertThat(witness.wrongs()).isEmpty();
    assertThat(stack.logs()).doesNotContain(Witness.MARK);
  }

  @Test
  @Tag("full")
  void withoutTheApi() {
    stack.kill("sandbox-api");
    witness.awaitMoreRequests();
  }

  @Test
  void withoutTheDatabase() {
    List<Long> others = Stack.OWN.stream().map(stack::pid).toList();
    stack.kill("postgres");
    assertRefused("database", () -> api.get(busy.path()));
    assertChangesAreRefused("database");

    stack.up();
    assertThat(Stack.OWN).map(stack::pid).isEqualTo(others);
    // No connection from before is left in the pool to fail a call.
    assertThat(IntStream.range(0, 50).parallel().map(_ -> api.get(busy.path()).status()))
        .containsOnly(200);
  }

  @ParameterizedTest
  @Tag("full")
  @CsvSource({"secrets-service, secrets service", "vault, Vault"})
  void withoutAPartThatKeepsSecrets(String service, String name) {
    stack.kill(service);
    assertOnlySecretsAreOutOfReach(name);
  }

  @Test
  void withVaultSealed() {
    stack.vault(stack.vaultRootToken(), "operator", "seal").output();
    assertOnlySecretsAreOutOfReach("Vault is sealed");
  }

  @ParameterizedTest
  @Tag("full")
  @CsvSource({"postgres, database", "secrets-service, secrets service", "vault, Vault"})
  void withAPartThatHangs(String service, String name) {
    stack.signal(service, "STOP");
    try {
      assertRefused(name, () -> Witness.share(api, 1));
      witness.awaitMoreRequests();
    } finally {
      stack.signal(service, "CONT");
    }
  }

  @Test
  @Tag("full")
  void withAllButTheNodeDeadAHostThatIsNewToItStillGetsItsCredential() {
    Origin fresh = internet.https("fresh.test");
    api.boxAuthorizedFor("fresh.test", "real")
        .run(
            "setsid --fork sh -c 'until [ -e %s/go ]; do sleep 0.1; done; curl https://fresh.test' &>/dev/null"
                .formatted(world.shared()))
        .output();
    List.of("sandbox-api", "secrets-service", "vault", "postgres").forEach(stack::kill);

    Path signal = Host.write(world.shared().resolve("go"), "");
    await().until(() -> !fresh.requests().isEmpty());
    assertThat(signal.toFile().delete()).isTrue();
    assertThat(fresh.onlyRequest().header("Authorization")).isEqualTo("real");
  }

  private void assertOnlySecretsAreOutOfReach(String cause) {
    assertChangesAreRefused(cause);
    assertRefused(
        "can't start for now",
        () -> api.get(asleep.dataplaneUrl() + "/download?path=/etc/hostname"));
    assertThat(Witness.ask(busy)).isEqualTo(new Witness.Seen(0, 0));
    assertThat(api.box().status("https://plain.test")).isEqualTo(200);
  }

  private void assertChangesAreRefused(String cause) {
    assertRefused(cause, () -> Witness.share(api, 1));
    assertRefused(cause, () -> api.get(Api.SECRETS));
    assertRefused(cause, () -> busy.patch(Witness.config("busy", 1)));
    assertRefused(cause, () -> api.send("POST", Api.BOXES, Witness.creation("later")));
    witness.awaitMoreRequests();
  }

  private static void assertRefused(String cause, Supplier<Api.Reply> call) {
    Api.Reply reply = Assertions.assertTimeoutPreemptively(PATIENCE, call::get);
    assertThat(reply.status()).as(reply.body()).isEqualTo(503);
    assertThat(reply.body()).contains(cause);
  }
}
