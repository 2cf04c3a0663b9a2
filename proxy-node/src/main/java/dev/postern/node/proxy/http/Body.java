package dev.postern.node.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A request's body on its way to an origin. It holds what can't be sent yet, and keeps a small one
 * until the reply starts, in case the request has to be sent again.
 */
final class Body {
  private static final int MAX_REPLAY_BYTES = 256 * 1024;

  private final List<HttpContent> kept = new ArrayList<>(2);
  private long size;
  private boolean whole = true;
  private boolean ended;

  /** Takes ownership of {@code chunk}. */
  void hold(HttpContent chunk) {
    kept.add(chunk);
    count(chunk);
  }

  /** Notes a chunk that the caller is about to send. */
  void sending(HttpContent chunk) {
    count(chunk);
    if (whole && size <= MAX_REPLAY_BYTES) {
      kept.add(chunk.retainedDuplicate());
    } else {
      forget();
    }
  }

  /** Gives the consumer ownership of a copy of each chunk so far. */
  void replay(Consumer<HttpContent> consumer) {
    for (HttpContent chunk : List.copyOf(kept)) {
      consumer.accept(chunk.retainedDuplicate());
    }
  }

  /** A copy of the start of what is held. */
  byte[] first(int limit) {
    ByteBuffer start = ByteBuffer.allocate((int) Math.min(limit, size));
    for (HttpContent chunk : kept) {
      ByteBuf bytes = chunk.content();
      start.put(
          bytes.nioBuffer(bytes.readerIndex(), Math.min(start.remaining(), bytes.readableBytes())));
    }
    return start.array();
  }

  void forget() {
    whole = false;
    kept.forEach(HttpContent::release);
    kept.clear();
  }

  boolean canReplay() {
    return whole;
  }

  boolean hasEnded() {
    return ended;
  }

  long size() {
    return size;
  }

  private void count(HttpContent chunk) {
    size += chunk.content().readableBytes();
    ended = chunk instanceof LastHttpContent;
  }
}
