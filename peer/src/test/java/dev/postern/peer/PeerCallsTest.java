package dev.postern.peer;

import static dev.postern.peer.PeerCalls.Kind.QUICK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PeerCallsTest {
  /** For calls that fail or answer without using their channel. */
  private static final String NEVER_DIALLED = "127.0.0.1:1";

  @Inject PeerCalls calls;

  private final Peer node = new Peer.Node(UUID.randomUUID().toString());
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void anOutageIsRetried() {
    failure(NEVER_DIALLED, failWith(Status.UNAVAILABLE));
    assertThat(attempts).hasValue(3);
  }

  @Test
  void aBrokenConnectionIsAnOutageThoughGrpcCallsItInternal() {
    Status broken = Status.INTERNAL.withDescription("Connection closed after GOAWAY");
    assertThat(failure(NEVER_DIALLED, failWith(broken))).hasMessageStartingWith("UNAVAILABLE");
    assertThat(attempts).hasValue(3);

    assertThat(failure(NEVER_DIALLED, failWith(Unary.FAULT))).hasMessageStartingWith("INTERNAL");
    assertThat(attempts).hasValue(4);
  }

  @Test
  void refusalsAreNotRetriedAndOpenNoBreaker() {
    for (int i = 0; i < 30; i++) {
      assertThat(failure(NEVER_DIALLED, failWith(Status.NOT_FOUND))).hasMessage("NOT_FOUND");
    }
    assertThat(attempts).hasValue(30);
  }

  @Test
  void anOpenBreakerStopsCallsToItsOwnPeerAlone() {
    for (int i = 0; i < 10; i++) {
      failure(NEVER_DIALLED, failWith(Status.UNAVAILABLE));
    }
    assertThat(attempts).hasValueLessThan(30);
    String answer = calls.call(new Peer.Node("other"), NEVER_DIALLED, QUICK, _ -> "answer");
    assertThat(answer).isEqualTo("answer");
  }

  @Test
  void aSilentPeerTimesOut() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      assertThat(failure(address, WhoAmI::ask)).hasMessageStartingWith("DEADLINE_EXCEEDED");
    }
  }

  private Function<Channel, String> failWith(Status status) {
    return _ -> {
      attempts.incrementAndGet();
      throw status.asRuntimeException();
    };
  }

  private StatusRuntimeException failure(String address, Function<Channel, String> call) {
    return catchThrowableOfType(
        StatusRuntimeException.class, () -> calls.call(node, address, QUICK, call));
  }
}
