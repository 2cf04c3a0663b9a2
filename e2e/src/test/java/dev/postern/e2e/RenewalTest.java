package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What has an end is renewed before it, and no service is restarted for that. */
@Tag("full")
class RenewalTest extends EndToEnd {
  private static final int LIFE_SECONDS = 20;

  @Test
  void certificatesNearTheirEndAreNamedRenewedAndShownToPeers() {
    Stack own = world.addStack(Stack.CHECKOUT, Map.of("POSTERN_RENEW_EVERY", "1s"));
    try {
      List<Long> pids = Stack.OWN.stream().map(own::pid).toList();
      own.signal("renewal", "STOP");
      await()
          .pollDelay(Duration.ofSeconds(2))
          .until(() -> Host.run("flock", own.home() + "/run/lock", "true").exitCode() == 0);
      Stack.OWN.forEach(service -> shorten(own, service));
      Instant end = Instant.now().plusSeconds(LIFE_SECONDS);
      await()
          .untilAsserted(() ->
              assertThat(Stack.OWN)
                  .allSatisfy(
                      service -> assertThat(own.log(service)).contains("ends in under 1 days")));

      await().atMost(Duration.ofMinutes(1)).until(() -> Instant.now().isAfter(end));
      cutConnections(own);
      await()
          .untilAsserted(() ->
              assertThat(own.api().get(Api.SECRETS).body())
                  .contains("its certificate or ours is refused"));
      await()
          .untilAsserted(
              () -> assertThat(own.log("proxy-node")).contains("no peer accepts this service"));

      own.signal("renewal", "CONT");
      internet.https("api.test");
      await()
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofSeconds(1))
          .untilAsserted(() ->
              assertThat(
                      own.api()
                          .boxAuthorizedFor("api.test", newSecret())
                          .status("https://api.test"))
                  .isEqualTo(200));
      assertThat(Stack.OWN).map(own::pid).isEqualTo(pids);
    } finally {
      own.signal("renewal", "CONT");
      own.down();
    }
  }

  /** Signs a service's certificate again, to end soon. */
  private static void shorten(Stack own, String service) {
    String script =
        """
        cd "$0/tls" && openssl x509 -in "$1/tls.crt" -CA ca/ca.crt -CAkey ca/ca.key -out "$1/short" \\
          -not_after "$(date -u -d '%d seconds' +%%Y%%m%%d%%H%%M%%SZ)" && mv "$1/short" "$1/tls.crt"
        """
            .formatted(LIFE_SECONDS);
    Host.run("bash", "-c", script, own.home().toString(), service).output();
  }

  /** An open connection outlasts the certificates that it began with. */
  private static void cutConnections(Stack own) {
    try (var _ = Cut.resetting(own, Stack.OWN.toArray(String[]::new))) {
      assertThat(own.api().get(Api.SECRETS).status()).isEqualTo(503);
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> own.log("proxy-node").contains("does not take heartbeats"));
    }
  }
}
