package dev.postern.node.proxy.credential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.Destination;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class CallbackCacheTest {
  private static final Destination HOST = Destination.parse("api.test", 443);

  private Instant now = Instant.EPOCH;
  private int calls;
  private final CallbackCache cache = new CallbackCache(Duration.ofSeconds(60), () -> now);

  private Credential.Headers get(Destination destination) {
    Supplier<Future<Credential.Headers>> call =
        () -> {
          calls++;
          return ImmediateEventExecutor.INSTANCE.newSucceededFuture(
              new Credential.Headers(Map.of()));
        };
    return cache.get(destination, call).getNow();
  }

  @Test
  void anAnswerLastsItsTtlForItsHostAndPort() {
    Credential.Headers first = get(HOST);
    assertThat(get(Destination.parse("api.test", 8443))).isNotSameAs(first);
    now = now.plusSeconds(59);
    assertThat(get(HOST)).isSameAs(first);
    now = now.plusSeconds(1);
    assertThat(get(HOST)).isNotSameAs(first);
  }

  @Test
  void aRejectionDropsAnAnswerAtMostOnceInTenSeconds() {
    for (int second = 0; second < 25; second++) {
      cache.rejected(HOST, get(HOST));
      now = now.plusSeconds(1);
    }
    assertThat(calls).isEqualTo(4);
  }

  @Test
  void aLateRejectionOfAnOldAnswerSparesTheNewOne() {
    Credential.Headers old = get(HOST);
    now = now.plusSeconds(60);
    Credential.Headers current = get(HOST);
    cache.rejected(HOST, old);
    assertThat(get(HOST)).isSameAs(current);
  }
}
