package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The parts behind the API die while many calls are at different steps. */
@Tag("full")
class CrashTest extends EndToEnd {
  @Test
  void whatWasAcknowledgedHoldsAndTheRestIsSwept() {
    var witness = new Witness(api, internet);
    api.box().delete(); // The first box leaves the layer that all share.
    Traces before = Traces.of(stack);
    var churn = new Churn(api, 6, 1);

    for (String service :
        List.of("proxy-node", "secrets-service", "proxy-node", "postgres", "vault", "proxy-node")) {
      int lives = churn.lives();
      await().atMost(Duration.ofMinutes(2)).until(() -> churn.lives() > lives + 3);
      new Fault(Fault.Kind.KILL, service).strike(stack, Duration.ZERO);
      churn.check();
    }

    assertThat(churn.stop()).containsKeys(201, 503);
    assertThat(witness.wrongs()).isEmpty();
    before.assertNoneAdded();
  }
}
