package dev.postern.node.sandbox;

import com.google.common.math.LongMath;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * What one sandbox has written. An overlay has no quota, so it is measured: when the volume has
 * grown by enough that this sandbox could be over its limit, and otherwise seldom.
 */
public final class Disk {
  private static final long MEBIBYTE = 1 << 20;

  /** What a sandbox that was stopped for its size may add, so that it can be started and tidied. */
  private static final long GRACE_BYTES = 16 * MEBIBYTE;

  /** What each sandbox may still add once the volume is down to its reserve. */
  private static final long RATION_BYTES = 64 * MEBIBYTE;

  /** Kept free by uploads, since a file takes a little more than its length. */
  private static final long MARGIN_BYTES = MEBIBYTE / 4;

  /** Another's deletions can hide this one's growth. */
  private static final Duration AT_LEAST_EVERY = Duration.ofMinutes(5);

  /** Says how many bytes the sandbox takes. */
  interface Meter {
    long measure() throws IOException;
  }

  private final Meter meter;
  private final LongSupplier written;
  private final Overfull overfull;
  private long capacity = Long.MAX_VALUE;
  private long ration = Long.MAX_VALUE;
  private long writtenBeforeRation;
  private long grace;
  private volatile boolean faulted;
  private long used;
  private long growthThen;
  private Instant measured = Instant.MIN;

  /** {@code written} counts its writes, which shows what it hides from the meter. */
  Disk(Meter meter, LongSupplier written, Overfull overfull) throws IOException {
    this.meter = meter;
    this.written = written;
    this.overfull = overfull;
    grace = overfull.stops().stream().mapToLong(size -> size + GRACE_BYTES).max().orElse(0);
  }

  /** 0 is no limit. */
  synchronized void limitTo(long bytes) {
    capacity = bytes == 0 ? Long.MAX_VALUE : bytes;
  }

  /** How much more it may write, as of its last measurement. */
  public synchronized long room() {
    return limit() - used;
  }

  /** Whether the node may write this much more for it. Only a fresh measurement says no. */
  public boolean hasRoomFor(long bytes) throws IOException {
    if (bytes > room() - MARGIN_BYTES) {
      measure();
    }
    return bytes <= room() - MARGIN_BYTES;
  }

  /** Counts what the node writes for it, until the next measurement. */
  public synchronized void add(long bytes) {
    used += bytes;
  }

  public void measure() throws IOException {
    long found = meter.measure();
    synchronized (this) {
      used = found;
    }
  }

  /**
   * Whether it should be measured now.
   *
   * @param growth all that the volume has ever grown by
   * @param scarce whether the volume is down to its reserve
   */
  public synchronized boolean isDue(long growth, boolean scarce, Instant now) {
    return growth - growthThen > room()
        || scarce != (ration < Long.MAX_VALUE)
        || measured.isBefore(now.minus(AT_LEAST_EVERY));
  }

  /** Measures it, and says why the sandbox must stop, if it must. */
  public Optional<String> check(long growth, boolean scarce, Instant now) throws IOException {
    long found = meter.measure();
    Optional<String> fault = judge(found, scarce ? written.getAsLong() : 0, scarce);
    if (fault.isPresent()) {
      overfull.add(found);
      faulted = true;
    } else if (!scarce && isBackUnderCapacity()) {
      overfull.clear();
    }
    synchronized (this) {
      growthThen = growth;
      measured = now;
    }
    return fault;
  }

  /** One that had to stop wrote on until it did, and needs its grace on top of that. */
  void onStopped(Meter atRest) throws IOException {
    if (faulted) {
      faulted = false;
      overfull.raiseLast(atRest.measure());
    }
  }

  private synchronized Optional<String> judge(long found, long writes, boolean scarce) {
    used = found;
    if (!scarce || ration == Long.MAX_VALUE) {
      ration = scarce ? LongMath.saturatedAdd(used, RATION_BYTES) : Long.MAX_VALUE;
      writtenBeforeRation = writes;
    }
    if (used > allowed()) {
      return Optional.of(
          "its files take %d MiB, over its fs_capacity_bytes of %d MiB; delete some, or raise it"
              .formatted(used / MEBIBYTE, capacity / MEBIBYTE));
    }
    return used > ration || writes - writtenBeforeRation > 4 * RATION_BYTES
        ? Optional.of("it went on writing when its node's disk was nearly full")
        : Optional.empty();
  }

  /** Ends its grace, if so. */
  private synchronized boolean isBackUnderCapacity() {
    boolean back = grace > 0 && used <= capacity;
    grace = back ? 0 : grace;
    return back;
  }

  private long allowed() {
    return Math.max(capacity, grace);
  }

  private long limit() {
    return Math.min(allowed(), ration);
  }
}
