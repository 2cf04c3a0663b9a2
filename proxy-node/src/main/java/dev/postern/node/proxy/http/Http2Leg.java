package dev.postern.node.proxy.http;

import static java.util.Objects.requireNonNull;

import dev.postern.node.proxy.upstream.Failures;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One HTTP/2 stream: turns frames into the parts of a message, and back. */
abstract class Http2Leg extends Leg {
  /** What a write holds at least, whatever its length: the buffer that it is a part of. */
  private static final int MIN_HELD_BYTES = 2_048;

  final Http2Link link;

  /** A client's leg has none until it sends its head. */
  @Nullable Http2Stream stream;

  boolean inBatch;

  /** Whether the peer's message has ended, though some of it may be unread. */
  boolean received;

  /** Whether ours has, though some of it may wait in a queue. */
  boolean sent;

  ChannelFuture lastWrite;

  /** Kept until the next part shows whether it ends the stream, as gRPC needs it to. */
  private @Nullable Http2Headers pendingHead;

  private boolean headReceived;
  private boolean closed;
  private boolean reading = true;
  private boolean writable = true;
  private long unsentBytes;

  private final Charge charge;
  private final Unread unread = new Unread();
  private @Nullable LastHttpContent unreadEnd;

  Http2Leg(Http2Link link) {
    super(link.channel());
    this.link = link;
    charge =
        link.connection().isServer()
            ? Charge.forSandbox(link.budget())
            : Charge.forOrigin(link.budget());
    lastWrite = channel.newSucceededFuture();
  }

  /** Returns whether that was the message's own head, and not an interim one. */
  abstract boolean readHead(Http2Headers head, boolean last);

  abstract void writeHead(HttpMessage head);

  /** The stream has failed, by the peer's word or by Netty's finding. */
  abstract void onReset(long errorCode);

  /** Resets the stream unless there is room for this head, or these trailers. */
  private boolean admits(Http2Headers headers) {
    if (closed) {
      return false;
    }
    Optional<Refusal> refusal =
        charge.raiseTo(Charge.ofHead(Http2Fields.length(headers), headers.size()));
    refusal.ifPresent(why -> {
      link.end().onLimit(why);
      reset(Http2Error.ENHANCE_YOUR_CALM);
    });
    return refusal.isEmpty();
  }

  /** A fault of ours ends this stream, and not the others. */
  final void guard(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      Failures.log(e);
      abort(Http2Error.INTERNAL_ERROR);
    }
  }

  final void readHeaders(Http2Headers headers, boolean last) {
    if (!admits(headers)) {
      return;
    }
    try {
      if (!headReceived) {
        received = last;
        headReceived = readHead(headers, last);
      } else {
        var end = new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER);
        Http2Fields.copy(headers, end.trailingHeaders());
        received = true;
        unreadEnd = end;
      }
    } catch (IllegalArgumentException e) {
      received = false;
      abort(Http2Error.PROTOCOL_ERROR); // a field that could not be written safely in HTTP/1.1
    }
  }

  /** Leaves {@code data} to the caller. */
  final void readData(ByteBuf data, boolean last) {
    received = last;
    if (!headReceived) {
      abort(Http2Error.PROTOCOL_ERROR); // RFC 9113, section 8.1.1
    } else if (last && reading && unread.size() == 0) {
      consume(data);
      deliver(new DefaultLastHttpContent(data.retain(), EmptyHttpHeaders.INSTANCE));
    } else {
      link.countHeld(data.readableBytes());
      unread.add(data);
      unreadEnd = last ? LastHttpContent.EMPTY_LAST_CONTENT : null;
      deliverChunks(Unread.LARGE_CHUNK);
    }
  }

  /** Leaves less than that many bytes, unless the reader pauses. */
  private void deliverChunks(int downTo) {
    while (reading && unread.size() >= downTo) {
      ByteBuf data = unread.remove();
      link.countHeld(-data.readableBytes());
      consume(data);
      deliver(new DefaultHttpContent(data));
    }
  }

  @Override
  final long unreadBytes() {
    return unread.size();
  }

  private boolean hasUnread() {
    return unread.size() > 0 || unreadEnd != null;
  }

  private void consume(ByteBuf data) {
    link.consume(requireNonNull(stream), data.readableBytes());
  }

  final boolean isReading() {
    return reading;
  }

  @Override
  void setReading(boolean next) {
    if (next && !reading && hasUnread()) {
      channel.eventLoop().execute(() -> guard(this::catchUp));
    }
    reading = next;
  }

  /** Delivers what waits, for as long as it is wanted. */
  final void catchUp() {
    deliverChunks(1);
    LastHttpContent end = unreadEnd;
    if (end != null && reading) {
      unreadEnd = null;
      deliver(end);
    }
    endBatch();
    if (closed && !hasUnread() && !isComplete()) {
      lose(lossOfConnection());
    }
  }

  /** For a leg that has been released: what waits, and what is still to come, is dropped. */
  final void dropTheRest() {
    reading = true;
    catchUp();
  }

  final boolean isComplete() {
    return sent && received;
  }

  /**
   * Called on a reset, and again when Netty closes the stream. If it ended early, the listener is
   * told once it has read what came before.
   */
  void onClosed() {
    closed = true;
    charge.set(0);
    if (inUse() && !isComplete()) {
      channel.eventLoop().execute(() -> guard(this::catchUp));
    }
  }

  final boolean isClosed() {
    return closed;
  }

  private void abort(Http2Error error) {
    reset(error);
    lose(Loss.BROKEN);
  }

  final void reset(Http2Error error) {
    if (stream != null && !closed) {
      link.encoder()
          .writeRstStream(link.context(), stream.id(), error.code(), channel.newPromise());
      link.flushSoon();
    }
    onClosed();
  }

  @Override
  final void write(HttpObject part) {
    if (part instanceof HttpMessage head) {
      writeHead(head);
      return;
    }
    ByteBuf data = ((HttpContent) part).content();
    boolean last = part instanceof LastHttpContent;
    HttpHeaders trailers =
        part instanceof LastHttpContent end ? end.trailingHeaders() : EmptyHttpHeaders.INSTANCE;
    boolean endsHere = last && trailers.isEmpty();
    if (sent) {
      data.release();
    } else if (!data.isReadable() && (!endsHere || pendingHead != null)) {
      data.release();
      writePendingHead(endsHere);
    } else {
      writePendingHead(false);
      writeData(data, endsHere);
    }
    if (!sent && !trailers.isEmpty()) {
      Http2Headers fields = Http2Fields.of(trailers);
      if (admits(fields)) { // They may wait behind data.
        writeHeaders(fields, true);
      }
    }
    sent |= last && !closed;
  }

  final void postpone(Http2Headers head) {
    pendingHead = head;
  }

  final void writeHeaders(Http2Headers headers, boolean last) {
    if (stream != null && !closed) {
      sent = last;
      lastWrite =
          link.encoder()
              .writeHeaders(link.context(), stream.id(), headers, 0, last, channel.newPromise());
    }
  }

  private void writeData(ByteBuf data, boolean last) {
    if (stream == null || closed) {
      data.release();
      return;
    }
    int size = data.capacity();
    sent = last;
    lastWrite =
        link.encoder().writeData(link.context(), stream.id(), data, 0, last, channel.newPromise());
    countUntilWritten(size);
  }

  /** An origin may send any number of these, and no window holds them back. */
  final void writeInterim(Http2Headers head) {
    writeHeaders(head, false);
    countUntilWritten(Http2Fields.length(head));
  }

  private void countUntilWritten(int size) {
    int held = Math.max(size, MIN_HELD_BYTES);
    countUnsent(held);
    lastWrite.addListener(_ -> countUnsent(-held));
  }

  private void countUnsent(int bytes) {
    unsentBytes += bytes;
    link.countHeld(bytes);
    WriteBufferWaterMark marks = channel.config().getWriteBufferWaterMark();
    if (writable ? unsentBytes > marks.high() : unsentBytes < marks.low()) {
      writable = !writable;
      if (writable) {
        announceRoom();
      }
    }
  }

  @Override
  final boolean isWritable() {
    return writable;
  }

  private void writePendingHead(boolean last) {
    Http2Headers head = pendingHead;
    pendingHead = null;
    if (head != null) {
      writeHeaders(head, last);
    }
  }

  @Override
  final void flush() {
    writePendingHead(false);
    link.flushSoon();
  }

  @Override
  final void flushNow() {
    link.flushNow();
  }
}
