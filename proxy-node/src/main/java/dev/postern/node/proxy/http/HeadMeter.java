package dev.postern.node.proxy.http;

import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one of Netty's HTTP/1 decoders for as long as the sandbox's budget has room for the heads
 * that it reads. It also counts their lines, since Netty's work on folded ones is quadratic.
 */
final class HeadMeter {
  private static final int MAX_LINES = 1_000;

  /** Of a head, the decoder is shown this much at a time, and the rest of that line. */
  private static final int STEP_BYTES = 4_096;

  private static final Refusal TOO_MANY_LINES =
      new Refusal(Reason.HEAD_TOO_LARGE, "a message's head may have " + MAX_LINES + " lines");

  /** One call of the decoder. */
  interface Step {
    void decode() throws Exception;
  }

  private final Charge charge;
  private final IntSupplier waiting;
  private final Consumer<Refusal> onRefusal;

  /**
   * The decoder keeps a buffer for the longest line that it has met, so the largest head counts.
   */
  private long largest;

  private long bytes;
  private int lines;
  private boolean inBody;
  private boolean closed;

  /** {@code waiting} counts the parts that were read ahead of their turn. */
  HeadMeter(Charge charge, IntSupplier waiting, Consumer<Refusal> onRefusal) {
    this.charge = charge;
    this.waiting = waiting;
    this.onRefusal = onRefusal;
  }

  void decode(ByteBuf in, List<Object> out, Step step) throws Exception {
    if (closed) {
      in.skipBytes(in.readableBytes());
      return;
    }
    int start = in.readerIndex();
    int end = in.writerIndex();
    int lineEnd =
        inBody || end - start <= STEP_BYTES ? -1 : in.indexOf(start + STEP_BYTES, end, (byte) '\n');
    in.writerIndex(lineEnd < 0 ? end : lineEnd + 1);
    try {
      step.decode();
    } finally {
      in.writerIndex(end);
    }
    Optional<Refusal> refusal = count(in, start, out.isEmpty() ? null : out.getFirst());
    inBody = !out.isEmpty() && !(out.getLast() instanceof LastHttpContent);
    if (refusal.isPresent()) {
      closed = true;
      out.forEach(ReferenceCountUtil::release);
      out.clear();
      onRefusal.accept(refusal.get());
    }
  }

  private Optional<Refusal> count(ByteBuf in, int start, @Nullable Object part) {
    bytes += in.readerIndex() - start;
    switch (part) {
      case null -> in.forEachByte(start, in.readerIndex() - start, this::countLine);
      case HttpMessage head -> lines = head.headers().size();
      case HttpContent chunk -> {
        bytes -= chunk.content().readableBytes();
        lines = chunk instanceof LastHttpContent last ? last.trailingHeaders().size() : 0;
      }
      default -> bytes = 0; // of a WebSocket
    }
    largest = Math.max(largest, Charge.ofHead(bytes, lines));
    Optional<Refusal> refusal =
        lines > MAX_LINES
            ? Optional.of(TOO_MANY_LINES)
            : charge.set(largest * (1 + waiting.getAsInt()));
    if (part != null) {
      bytes = 0;
      lines = 0;
    }
    return refusal;
  }

  private boolean countLine(byte next) {
    lines += next == '\n' ? 1 : 0;
    return true;
  }

  void close() {
    closed = true;
    charge.set(0);
  }
}
