package dev.postern.node.sync;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.sandbox.Host;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.linux.Task;
import dev.postern.node.sandbox.linux.Volume;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** Stops the sandboxes that are idle, over their disk's capacity, or filling the node's volume. */
@Startup
@Singleton
class Watch {
  private static final Logger LOG = Logger.getLogger(Watch.class);
  private static final long PERIOD_MILLIS = 250;

  private static final int PARALLEL_MEASUREMENTS = 4;

  private final Reconciler reconciler;
  private final Heartbeat heartbeat;
  private final Host host;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Set<Sandbox> busy = ConcurrentHashMap.newKeySet();
  private final Semaphore measuring = new Semaphore(PARALLEL_MEASUREMENTS, true);
  private long used = Long.MAX_VALUE;
  private volatile long growth;

  Watch(Reconciler reconciler, @Readiness Heartbeat heartbeat, Host host) {
    this.reconciler = reconciler;
    this.heartbeat = heartbeat;
    this.host = host;
    var _ = timer.scheduleWithFixedDelay(this::look, PERIOD_MILLIS, PERIOD_MILLIS, MILLISECONDS);
  }

  void stop(@Observes ShutdownEvent event) {
    timer.shutdownNow();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes it.
  private void look() {
    try {
      Volume volume = host.volume();
      growth += Math.max(0, volume.used() - used);
      used = volume.used();
      boolean scarce = volume.isScarce();
      reconciler.forEachRunning((slot, sandbox) -> {
        if (sandbox.hasIdledOut()) {
          begin(slot, sandbox, () -> slot.haltIfIdle(sandbox));
        } else if (sandbox.disk().isDue(growth, scarce, Instant.now())) {
          begin(slot, sandbox, () -> measure(slot, sandbox, scarce));
        }
      });
    } catch (IOException | RuntimeException e) {
      LOG.warn("The sandboxes could not be checked", e);
    }
  }

  private void measure(Slot slot, Sandbox sandbox, boolean scarce) throws IOException {
    Optional<String> reason;
    measuring.acquireUninterruptibly();
    try {
      reason = sandbox.disk().check(growth, scarce, Instant.now());
    } finally {
      measuring.release();
    }
    if (reason.isPresent()) {
      slot.halt(sandbox, reason.get());
    }
  }

  /** One check of a sandbox runs at a time. If it stops the sandbox, the API hears at once. */
  private void begin(Slot slot, Sandbox sandbox, Task.Work check) {
    if (busy.add(sandbox)) {
      Thread.startVirtualThread(() -> {
        try {
          check.run();
          if (sandbox.isStopped()) {
            heartbeat.beatNow();
          }
        } catch (IOException e) {
          LOG.warnf("Sandbox %s could not be checked: %s", slot.report().getId(), e);
        } finally {
          busy.remove(sandbox);
        }
      });
    }
  }
}
