package dev.postern.api.sandbox;

import dev.postern.api.node.Nodes;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;

/** Marks the running sandboxes of a node that has gone silent. Its next heartbeat undoes that. */
@Singleton
public class LostNodes {
  private static final Duration LONGEST_GAP = Duration.ofSeconds(15);

  private final Sandboxes sandboxes;
  private Instant listeningSince = Instant.MIN;
  private Instant checked = Instant.MIN;

  LostNodes(Sandboxes sandboxes) {
    this.sandboxes = sandboxes;
  }

  @Scheduled(every = "5s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void check() {
    check(Instant.now());
  }

  /**
   * After the API or the database was down, every node looks silent until it has had time to call.
   */
  synchronized void check(Instant now) {
    if (checked.isBefore(now.minus(LONGEST_GAP))) {
      listeningSince = now;
    }
    if (listeningSince.isBefore(now.minus(Nodes.SILENCE))) {
      sandboxes.markLost();
    } else {
      var _ = sandboxes.exists(new UUID(0, 0)); // throws while the database is down
    }
    checked = now;
  }
}
