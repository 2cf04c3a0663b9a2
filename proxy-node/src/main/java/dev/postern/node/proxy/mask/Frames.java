package dev.postern.node.proxy.mask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * A server's WebSocket frames (RFC 6455). Each message is masked across them, and they stay as cut.
 */
final class Frames implements Stage {
  private static final int MAX_WAITING_HEADS = 16_384;
  private static final int FINAL = 0x80;
  private static final int EXTENSION_BITS = 0x70;
  private static final int CONTROL = 0x08;
  private static final int MASKED = 0x80;
  private static final int MAX_SHORT_LENGTH = 125;

  /** A frame's head, or a whole control frame, and how much of the messages comes before it. */
  private record Head(long position, ByteBuf bytes) {}

  private final Needles needles;
  private final Consumer<ByteBuf> out;
  private final Masker masker;
  private final Deque<Head> heads = new ArrayDeque<>();
  private ByteBuf head = Unpooled.buffer(2);
  private boolean endsMessage;
  private long left;
  private long fed;
  private long sent;

  Frames(Needles needles, Consumer<ByteBuf> out) {
    this.needles = needles;
    this.out = out;
    masker = new Masker(needles, this::interleave);
  }

  @Override
  public void feed(ByteBuf bytes, boolean last) {
    try {
      while (bytes.isReadable()) {
        if (left > 0) {
          feedPayload(bytes.readRetainedSlice((int) Math.min(left, bytes.readableBytes())));
        } else {
          head.writeBytes(
              bytes, Math.min(headLength() - head.writerIndex(), bytes.readableBytes()));
          if (head.writerIndex() == headLength()) {
            onHead();
          }
        }
      }
    } finally {
      bytes.release();
    }
  }

  private void feedPayload(ByteBuf payload) {
    left -= payload.readableBytes();
    fed += payload.readableBytes();
    masker.feed(payload, endsMessage && left == 0);
  }

  private int headLength() {
    if (head.writerIndex() < 2) {
      return 2;
    }
    int length = head.getUnsignedByte(1);
    boolean control = (head.getByte(0) & CONTROL) != 0;
    if ((head.getByte(0) & EXTENSION_BITS) != 0
        || (length & MASKED) != 0
        || (control && length > MAX_SHORT_LENGTH)
        || heads.size() > MAX_WAITING_HEADS) {
      throw Screen.withheld("it has a WebSocket frame that can't be checked for secrets");
    }
    return 2 + (control ? length : length <= MAX_SHORT_LENGTH ? 0 : length == 126 ? 2 : 8);
  }

  private void onHead() {
    ByteBuf whole = head;
    head = Unpooled.buffer(2);
    heads.add(new Head(fed, whole));
    if ((whole.getByte(0) & CONTROL) != 0) {
      whole.setCharSequence(
          2, needles.mask(whole.toString(2, whole.writerIndex() - 2, ISO_8859_1)), ISO_8859_1);
    } else {
      endsMessage = (whole.getByte(0) & FINAL) != 0;
      left =
          switch (whole.writerIndex()) {
            case 2 -> whole.getByte(1);
            case 4 -> whole.getUnsignedShort(2);
            default -> whole.getLong(2) & Long.MAX_VALUE;
          };
      feedPayload(Unpooled.EMPTY_BUFFER);
    }
    sendDueHeads();
  }

  private void interleave(ByteBuf payload) {
    while (payload.isReadable()) {
      sendDueHeads();
      long untilHead = heads.isEmpty() ? Long.MAX_VALUE : heads.getFirst().position - sent;
      int length = (int) Math.min(untilHead, payload.readableBytes());
      sent += length;
      out.accept(payload.readRetainedSlice(length));
    }
    payload.release();
    sendDueHeads();
  }

  private void sendDueHeads() {
    while (!heads.isEmpty() && heads.getFirst().position == sent) {
      out.accept(heads.removeFirst().bytes);
    }
  }

  @Override
  public boolean holds() {
    return masker.holds();
  }

  @Override
  public void letGo() {
    masker.letGo();
  }

  @Override
  public void close() {
    head.release();
    heads.forEach(waiting -> waiting.bytes.release());
  }
}
