package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Buffers;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The data of an HTTP/2 stream, between its frames and its reader. The stream's window bounds it.
 * Frames are copied together: each would pin the buffer that it was read into, and cost as much to
 * check and pass on as a whole chunk.
 */
final class Unread {
  static final int LARGE_CHUNK = 64 * 1024;
  private static final int SMALL_CHUNK = 4 * 1024;

  private final Deque<ByteBuf> chunks = new ArrayDeque<>(2);
  private int size;

  /** Leaves {@code data} to the caller, unread. */
  void add(ByteBuf data) {
    size += data.readableBytes();
    for (int at = data.readerIndex(); at < data.writerIndex(); ) {
      ByteBuf open = chunks.peekLast();
      if (open == null || !open.isWritable()) {
        open = Buffers.POOL.directBuffer(size < SMALL_CHUNK ? SMALL_CHUNK : LARGE_CHUNK);
        chunks.add(open);
      }
      int length = Math.min(open.writableBytes(), data.writerIndex() - at);
      open.writeBytes(data, at, length);
      at += length;
    }
  }

  int size() {
    return size;
  }

  /** The caller owns the result. There must be one. */
  ByteBuf remove() {
    ByteBuf next = chunks.remove();
    size -= next.readableBytes();
    return next;
  }
}
