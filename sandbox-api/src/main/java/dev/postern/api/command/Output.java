package dev.postern.api.command;

import com.google.protobuf.ByteString;
import java.util.concurrent.Semaphore;

/**
 * The start of one of a command's streams. Code in a sandbox chooses how much it prints, so past a
 * small share of its own each stream draws on one pool, and many at once can't fill the heap.
 */
final class Output implements AutoCloseable {
  static final int POOL_BYTES = 64 << 20;

  private static final int OWN_BYTES = 256 << 10;
  private static final int MAX_BYTES = 8 << 20;

  private final Semaphore pool;
  private ByteString kept = ByteString.EMPTY;
  private boolean truncated;

  /** The pool has one permit for each byte. */
  Output(Semaphore pool) {
    this.pool = pool;
  }

  void add(ByteString chunk) {
    if (truncated) {
      return;
    }
    int size = Math.min(MAX_BYTES, kept.size() + chunk.size());
    if (!pool.tryAcquire(pooled(size) - pooled(kept.size()))) {
      size = Math.max(OWN_BYTES, kept.size());
    }
    int taken = size - kept.size();
    truncated = taken < chunk.size();
    kept = kept.concat(chunk.substring(0, taken));
  }

  boolean truncated() {
    return truncated;
  }

  ByteString bytes() {
    return kept;
  }

  String note(String stream) {
    return truncated ? "\npostern: %s was cut at %d bytes\n".formatted(stream, kept.size()) : "";
  }

  @Override
  public void close() {
    pool.release(pooled(kept.size()));
  }

  private static int pooled(int size) {
    return Math.max(0, size - OWN_BYTES);
  }
}
