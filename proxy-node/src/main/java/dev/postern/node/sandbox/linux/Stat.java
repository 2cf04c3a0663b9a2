package dev.postern.node.sandbox.linux;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What the kernel says of a file. The ids are the node's.
 *
 * @param version a digest of its inode, size and times
 */
public record Stat(int mode, int uid, int gid, long size, long modifiedSeconds, String version) {
  static final int STATX_BYTES = 256;

  /** Reads a {@code struct statx}. */
  static Stat of(byte[] statx) {
    ByteBuffer fields = ByteBuffer.wrap(statx).order(ByteOrder.nativeOrder());
    String version =
        Hashing.murmur3_128()
            .newHasher()
            .putBytes(statx, 32, 16) // The inode and the size.
            .putBytes(statx, 96, 32) // When it changed, which no user can set, and was modified.
            .hash()
            .toString();
    return new Stat(
        fields.getChar(28),
        fields.getInt(20),
        fields.getInt(24),
        fields.getLong(40),
        fields.getLong(112),
        version);
  }

  public boolean isFile() {
    return mode >> 12 == 010;
  }

  public boolean isFolder() {
    return mode >> 12 == 004;
  }

  public boolean isLink() {
    return mode >> 12 == 012;
  }
}
