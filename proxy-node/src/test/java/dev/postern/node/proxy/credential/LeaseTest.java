package dev.postern.node.proxy.credential;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.concurrent.ImmediateEventExecutor;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private Instant now = Instant.EPOCH;
  private int calls;
  private final Lease lease = new Lease(() -> now);

  private Stamp get() {
    var loop = ImmediateEventExecutor.INSTANCE;
    return lease
        .get(
            loop,
            () -> {
              calls++;
              return loop.newSucceededFuture(new Lease.Grant(Headers.NONE, Duration.ofSeconds(60)));
            })
        .getNow();
  }

  @Test
  void anAnswerLastsItsLife() {
    Stamp first = get();
    now = now.plusSeconds(59);
    assertThat(get()).isSameAs(first);
    now = now.plusSeconds(1);
    assertThat(get()).isNotSameAs(first);
  }

  @Test
  void aRejectionDropsAnAnswerAtMostOnceInTenSeconds() {
    for (int second = 0; second < 25; second++) {
      get().onRejected();
      now = now.plusSeconds(1);
    }
    assertThat(calls).isEqualTo(4);
  }

  @Test
  void aLateRejectionOfAnOldAnswerSparesTheNewOne() {
    Stamp old = get();
    now = now.plusSeconds(60);
    Stamp current = get();
    old.onRejected();
    assertThat(get()).isSameAs(current);
  }
}
