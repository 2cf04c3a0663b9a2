package dev.postern.peer;

import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.SECONDS;

import com.google.common.base.Throwables;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.smallrye.faulttolerance.api.Guard;
import jakarta.inject.Singleton;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.eclipse.microprofile.faulttolerance.exceptions.CircuitBreakerOpenException;
import org.eclipse.microprofile.faulttolerance.exceptions.TimeoutException;

/**
 * Blocking calls to other services, with retries, a time-out and a circuit breaker.
 *
 * <p>Each peer has its own breakers, so a dead node slows no call to another. Only an outage is
 * retried or counted: a refusal is an answer.
 */
@Singleton
public class PeerCalls {
  /** How long an attempt may take. */
  public enum Kind {
    QUICK(5),
    /** May wait for sandboxes to start. */
    SLOW(3_600);

    private final int timeoutSeconds;

    Kind(int timeoutSeconds) {
      this.timeoutSeconds = timeoutSeconds;
    }
  }

  private record Circuit(Peer peer, String address, Kind kind) {}

  private final PeerChannels channels;
  private final Map<Circuit, Guard> guards = new ConcurrentHashMap<>();

  /** The last cause of each, for an open breaker to give. */
  private final Map<Circuit, String> outages = new ConcurrentHashMap<>();

  public PeerCalls(PeerChannels channels) {
    this.channels = channels;
  }

  /**
   * Makes a call that is safe to repeat.
   *
   * @throws StatusRuntimeException on any failure: an open breaker is {@code UNAVAILABLE}, and a
   *     time-out {@code DEADLINE_EXCEEDED}
   */
  @SuppressWarnings("unchecked") // A guard returns what its action returned.
  public <T> T call(Peer peer, String address, Kind kind, Function<Channel, T> call) {
    var circuit = new Circuit(peer, address, kind);
    Guard guard = guards.computeIfAbsent(circuit, _ -> guard(kind));
    try {
      return (T) guard.get(() -> attempt(circuit, call), Object.class);
    } catch (CircuitBreakerOpenException e) {
      throw failure(
          Status.UNAVAILABLE, "it keeps failing: " + outages.getOrDefault(circuit, "no answer"), e);

    } catch (TimeoutException e) {
      throw failure(Status.DEADLINE_EXCEEDED, "it did not answer in time", e);
    }
  }

  private <T> T attempt(Circuit circuit, Function<Channel, T> call) {
    try {
      return call.apply(channels.to(circuit.peer(), circuit.address()));
    } catch (StatusRuntimeException e) {
      if (!isUnavailable(e)) {
        throw e;
      }
      // Of a failed handshake, gRPC would say only "io exception".
      Throwable cause = Throwables.getRootCause(e);
      String why =
          cause instanceof GeneralSecurityException || cause instanceof SSLException
              ? "its certificate or ours is refused: " + cause.getMessage()
              : String.valueOf(e.getStatus().getDescription());
      outages.put(circuit, why);
      throw failure(Status.UNAVAILABLE, why, e);
    }
  }

  private static Guard guard(Kind kind) {
    Guard.Builder guard = Guard.create();
    guard
        .withCircuitBreaker()
        .when(e -> isUnavailable(e) || e instanceof TimeoutException)
        .requestVolumeThreshold(10)
        .failureRatio(0.8)
        .delay(1, SECONDS)
        .done();
    guard
        .withRetry()
        .whenException(PeerCalls::isUnavailable)
        .maxRetries(2)
        .maxDuration(kind.timeoutSeconds / 2, SECONDS) // so that slow failures don't add up
        .delay(100, MILLIS)
        .jitter(50, MILLIS)
        .done();
    guard.withTimeout().duration(kind.timeoutSeconds, SECONDS).done();
    return guard.build();
  }

  /** gRPC gives a connection that broke on a protocol error the code of a peer's own fault. */
  private static boolean isUnavailable(Throwable failure) {
    Status status = Status.fromThrowable(failure);
    return status.getCode() == Status.Code.UNAVAILABLE
        || (status.getCode() == Status.Code.INTERNAL
            && !Objects.equals(status.getDescription(), Unary.FAULT.getDescription()));
  }

  private static StatusRuntimeException failure(Status status, String why, Throwable cause) {
    return status.withDescription(why).withCause(cause).asRuntimeException();
  }
}
