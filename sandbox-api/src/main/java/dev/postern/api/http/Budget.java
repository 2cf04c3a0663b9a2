package dev.postern.api.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Bytes of heap that calls share. One workspace can't take them all. */
final class Budget {
  private final long size;
  private final Map<UUID, Long> held = new HashMap<>();
  private long total;

  Budget(long size) {
    this.size = size;
  }

  /** The most that one call counts for, so that the largest runs, and leaves room for others. */
  long largestShare() {
    return size * 2 / 3;
  }

  /** False if there is no room within that time. */
  synchronized boolean take(UUID workspace, long bytes, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (total + bytes > size || held.getOrDefault(workspace, 0L) + bytes > size * 5 / 6) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      try {
        NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
    total += bytes;
    held.merge(workspace, bytes, Long::sum);
    return true;
  }

  synchronized void release(UUID workspace, long bytes) {
    total -= bytes;
    held.computeIfPresent(workspace, (_, before) -> before == bytes ? null : before - bytes);
    notifyAll();
  }
}
