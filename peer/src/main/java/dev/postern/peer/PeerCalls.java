package dev.postern.peer;

import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.SECONDS;

import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.smallrye.faulttolerance.api.Guard;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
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
    Guard guard = guards.computeIfAbsent(new Circuit(peer, address, kind), _ -> guard(kind));
    try {
      return (T) guard.get(() -> call.apply(channels.to(peer, address)), Object.class);
    } catch (CircuitBreakerOpenException e) {
      throw failure(Status.UNAVAILABLE, peer + " keeps failing", e);
    } catch (TimeoutException e) {
      throw failure(Status.DEADLINE_EXCEEDED, peer + " did not answer in time", e);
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
        .delay(100, MILLIS)
        .jitter(50, MILLIS)
        .done();
    guard.withTimeout().duration(kind.timeoutSeconds, SECONDS).done();
    return guard.build();
  }

  private static boolean isUnavailable(Throwable failure) {
    return Status.fromThrowable(failure).getCode() == Status.Code.UNAVAILABLE;
  }

  private static StatusRuntimeException failure(Status status, String why, Throwable cause) {
    return status.withDescription(why).withCause(cause).asRuntimeException();
  }
}
