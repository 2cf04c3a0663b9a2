package dev.postern.node.proxy.mask;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Follows a body of messages that each give their length, as gRPC's and AWS's event streams do. One
 * that has ended need not wait for the next.
 */
final class Messages {
  private final int prefixLength;
  private final boolean countsPrefix;
  private int prefixSeen;
  private int length;
  private long left;

  private Messages(int prefixLength, boolean countsPrefix) {
    this.prefixLength = prefixLength;
    this.countsPrefix = countsPrefix;
  }

  static @Nullable Messages of(HttpHeaders headers) {
    String type = headers.get(CONTENT_TYPE, "");
    if (type.startsWith("application/grpc") && !type.startsWith("application/grpc-web-text")) {
      return new Messages(5, false);
    }
    return type.equals("application/vnd.amazon.eventstream") ? new Messages(4, true) : null;
  }

  /** Leaves the bytes unread. */
  void pass(ByteBuf bytes) {
    for (int at = bytes.readerIndex(); at < bytes.writerIndex(); ) {
      if (left > 0) {
        int skipped = (int) Math.min(left, bytes.writerIndex() - at);
        left -= skipped;
        at += skipped;
      } else {
        length = length << 8 | bytes.getUnsignedByte(at++);
        prefixSeen = (prefixSeen + 1) % prefixLength;
        if (prefixSeen == 0) {
          left = Integer.toUnsignedLong(length) - (countsPrefix ? prefixLength : 0);
        }
      }
    }
  }

  boolean isBetweenTwo() {
    return left == 0 && prefixSeen == 0;
  }
}
