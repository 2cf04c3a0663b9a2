package dev.postern.api.sandbox;

import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Finishes what a crash or an outage left half done. Every replica runs one. */
@Singleton
public class Sweeper {
  /** How long the request that began a step has to finish it, and the pause between attempts. */
  static final Duration GRACE = Duration.ofSeconds(20);

  private static final int BATCH = 100;

  private final Sandboxes sandboxes;
  private final Deletion deletion;
  private final Retirement retirement;

  Sweeper(Sandboxes sandboxes, Deletion deletion, Retirement retirement) {
    this.sandboxes = sandboxes;
    this.deletion = deletion;
    this.retirement = retirement;
  }

  @Scheduled(every = "5s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  public void sweep() {
    deletion.eraseAll(sandboxes.claimOverdue(BATCH));
    retirement.sweep(BATCH);
  }
}
