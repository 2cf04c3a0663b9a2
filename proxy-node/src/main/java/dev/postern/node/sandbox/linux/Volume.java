package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.file.Path;

/**
 * How full a file system is. Files run out as well as bytes, so each counts as a block.
 *
 * @param used grows by at least as much as is written
 */
public record Volume(long size, long used, long free) {
  public static final int BYTES_PER_FILE = 4096;
  public static final String FULL = "the node's disk is full";

  private static final long MAX_RESERVE_BYTES = 4L << 30;

  public static Volume holding(Path path) throws IOException {
    long[] stat = new long[16]; // struct statvfs
    check(Libc.statvfs(path.toString(), stat), "measuring the volume of " + path);
    long size = stat[2] * stat[1];
    long free = stat[4] * stat[1];
    long files = stat[5]; // 0 where they have no limit
    long freeFiles = stat[7];
    return new Volume(
        size,
        size - free + (files - freeFiles) * BYTES_PER_FILE,
        files == 0 ? free : Math.min(free, freeFiles * BYTES_PER_FILE));
  }

  /** Whether that is why a write failed. */
  public static boolean isFull(IOException failure) {
    return Ascii.toLowerCase(String.valueOf(failure.getMessage()))
        .contains("no space left on device");
  }

  /** Whether it is down to what the node keeps in reserve. */
  public boolean isScarce() {
    return free < Math.min(MAX_RESERVE_BYTES, size / 20);
  }
}
