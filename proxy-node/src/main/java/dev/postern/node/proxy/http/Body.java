package dev.postern.node.proxy.http;

import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request's body on its way to an origin. It holds what can't be sent yet, and keeps a small one
 * until the reply starts, in case the request has to be sent again. What it keeps is a copy: a
 * chunk of one byte may pin the whole buffer that it was read into.
 */
final class Body {
  private static final int MAX_REPLAY_BYTES = 256 * 1024;

  /** Past this, the rest of a sandbox's budget is left for bodies that must be held. */
  private static final int MAX_REPLAY_BYTES_IN_ALL = 24 << 20;

  private final Budget.Share budget;
  private @Nullable ByteBuf kept;
  private @Nullable HttpHeaders trailers;
  private long size;
  private boolean whole = true;

  Body(Budget.Share budget) {
    this.budget = budget;
  }

  /** Whether the request is known to be small enough to send again. */
  static boolean isSureToBeKept(HttpRequest head) {
    return !HttpUtil.isTransferEncodingChunked(head)
        && HttpUtil.getContentLength(head, 0L) <= MAX_REPLAY_BYTES;
  }

  /** Takes ownership of {@code chunk}. If it refuses, the body is lost. */
  Optional<Refusal> hold(HttpContent chunk) {
    count(chunk);
    Optional<Refusal> refusal = keep(chunk.content());
    chunk.release();
    return refusal;
  }

  /** Notes a chunk that the caller is about to send. */
  void sending(HttpContent chunk) {
    count(chunk);
    if (whole
        && chunk.content().isReadable()
        && (size > MAX_REPLAY_BYTES
            || budget.held() > MAX_REPLAY_BYTES_IN_ALL
            || !budget.isPlentiful()
            || keep(chunk.content()).isPresent())) {
      forget();
    }
  }

  /** Gives the consumer ownership of all of it so far, as one chunk, if there is any. */
  void replay(Consumer<HttpContent> consumer) {
    ByteBuf bytes =
        kept == null ? Unpooled.EMPTY_BUFFER : hasEnded() ? kept.retainedDuplicate() : kept.copy();
    if (trailers != null) {
      consumer.accept(
          trailers.isEmpty() && !bytes.isReadable()
              ? LastHttpContent.EMPTY_LAST_CONTENT
              : new DefaultLastHttpContent(bytes, trailers.copy()));
    } else if (bytes.isReadable()) {
      consumer.accept(new DefaultHttpContent(bytes));
    }
  }

  /** A view of the start of what is held. */
  Occasion.Gathered first(int limit) {
    return new Occasion.Gathered(() -> view(limit), hasEnded() && size <= limit);
  }

  private ByteBuffer view(int limit) {
    if (!whole) {
      throw new CancellationException();
    }
    return kept == null
        ? ByteBuffer.allocate(0)
        : kept.nioBuffer(0, Math.min(limit, kept.readableBytes()));
  }

  void forget() {
    whole = false;
    if (kept != null) {
      budget.giveBack(kept.readableBytes());
      kept.release();
      kept = null;
    }
  }

  boolean canReplay() {
    return whole;
  }

  boolean hasEnded() {
    return trailers != null;
  }

  long size() {
    return size;
  }

  private Optional<Refusal> keep(ByteBuf bytes) {
    int length = bytes.readableBytes();
    Optional<Refusal> refusal = length == 0 ? Optional.empty() : budget.take(length);
    if (length > 0 && refusal.isEmpty()) {
      kept = kept == null ? Buffers.POOL.directBuffer(length) : kept;
      kept.writeBytes(bytes, bytes.readerIndex(), length);
    }
    return refusal;
  }

  private void count(HttpContent chunk) {
    size += chunk.content().readableBytes();
    if (chunk instanceof LastHttpContent last) {
      trailers = last.trailingHeaders();
    }
  }
}
