package dev.postern.node.snapshot;

import dev.postern.node.sandbox.linux.Volume;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;

/** How much a snapshot that is being made may still write: by its capacity, and by the node's. */
public final class Room {
  private static final long CHECK_EVERY_BYTES = 8 << 20;

  private final Path dir;
  private final long capacity;
  private long used;
  private long unchecked = CHECK_EVERY_BYTES;

  public Room(Path dir, long capacity) {
    this.dir = dir;
    this.capacity = capacity;
  }

  /** Call it before each write. A build that is cancelled ends here. */
  public void take(long bytes) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the build was cancelled");
    }
    if (bytes > capacity - used) {
      throw new IOException(
          "the files take more than the fs_capacity_bytes of " + (capacity >> 20) + " MiB");
    }
    used += bytes;
    unchecked += bytes;
    if (unchecked >= CHECK_EVERY_BYTES) {
      unchecked = 0;
      if (Volume.holding(dir).isScarce()) {
        throw new IOException("the node's disk is nearly full");
      }
    }
  }

  public void giveBack(long bytes) {
    used -= bytes;
  }
}
