package dev.postern.node.sync;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.sandbox.Host;
import dev.postern.proto.HeartbeatReply;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** Tells the API what is on the node. The node is ready once the API has heard. */
@Readiness
@Singleton
class Heartbeat implements HealthCheck {
  private static final Logger LOG = Logger.getLogger(Heartbeat.class);
  private static final long PERIOD_MILLIS = 10_000;
  private static final long FIRST_RETRY_MILLIS = 250;

  private final ControlClient control;
  private final Reconciler reconciler;
  private final Host host;
  private final Capacity capacity;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Semaphore catchingUp = new Semaphore(1);
  private final AtomicBoolean extraBeatIsDue = new AtomicBoolean();
  private volatile boolean registered;
  private boolean failing;

  Heartbeat(ControlClient control, Reconciler reconciler, Host host, Capacity capacity) {
    this.capacity = capacity;
    this.control = control;
    this.reconciler = reconciler;
    this.host = host;
  }

  void start() {
    timer.execute(this::keepBeating);
  }

  /** Calls that come together share a beat. */
  void beatNow() {
    if (!extraBeatIsDue.getAndSet(true)) {
      timer.execute(() -> {
        extraBeatIsDue.set(false);
        beat();
      });
    }
  }

  void stop(@Observes ShutdownEvent event) {
    timer.shutdownNow();
  }

  private void keepBeating() {
    beat();
    var _ =
        timer.schedule(
            this::keepBeating, registered ? PERIOD_MILLIS : FIRST_RETRY_MILLIS, MILLISECONDS);
  }

  private void beat() {
    try {
      HeartbeatReply reply = control.heartbeat(capacity.room(), reconciler.reports());
      registered = true;
      failing = false;
      // Catching up may outlast the period. What is skipped meanwhile is in the next reply too.
      if (catchingUp.tryAcquire()) {
        Thread.startVirtualThread(() -> catchUp(reply));
      }
    } catch (IOException | RuntimeException e) {
      if (!failing) {
        LOG.warnf("The API does not take heartbeats; trying until it does: %s", e.getMessage());
      }
      failing = true;
    }
  }

  private void catchUp(HeartbeatReply reply) {
    try {
      reconciler.catchUp(reply);
    } finally {
      catchingUp.release();
    }
  }

  @Override
  public HealthCheckResponse call() {
    var response = HealthCheckResponse.named("sandboxes").status(registered);
    host.shortcomings().ifPresent(text -> response.withData("shortcomings", text));
    return response.build();
  }
}
