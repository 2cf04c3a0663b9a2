package dev.postern.node.sandbox;

import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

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
  private final Path overfullMark;
  private long capacity = Long.MAX_VALUE;
  private long ration = Long.MAX_VALUE;
  private long grace;
  private long used;
  private long growthThen;
  private Instant measured = Instant.MIN;

  Disk(Meter meter, Path overfullMark) throws IOException {
    this.meter = meter;
    this.overfullMark = overfullMark;
    if (Files.exists(overfullMark)) {
      grace = requireNonNullElse(Longs.tryParse(Files.readString(overfullMark)), 0L) + GRACE_BYTES;
    }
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
    return judge(meter.measure(), growth, scarce, now);
  }

  private synchronized Optional<String> judge(long found, long growth, boolean scarce, Instant now)
      throws IOException {
    used = found;
    growthThen = growth;
    measured = now;
    ration = scarce ? Math.min(ration, LongMath.saturatedAdd(used, RATION_BYTES)) : Long.MAX_VALUE;
    if (used <= capacity && grace > 0) {
      grace = 0;
      Files.deleteIfExists(overfullMark);
    }
    if (used > allowed()) {
      Files.writeString(overfullMark, Long.toString(used));
      return Optional.of(
          "its files take %d MiB, over its fs_capacity_bytes of %d MiB; delete some, or raise it"
              .formatted(used / MEBIBYTE, capacity / MEBIBYTE));
    }
    return used > ration
        ? Optional.of("it went on writing when its node's disk was nearly full")
        : Optional.empty();
  }

  private long allowed() {
    return Math.max(capacity, grace);
  }

  private long limit() {
    return Math.min(allowed(), ration);
  }
}
