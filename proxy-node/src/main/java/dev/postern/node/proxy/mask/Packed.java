package dev.postern.node.proxy.mask;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Refused;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * A compressed body. It passes as it came, since a checksum may cover it, and each part only once
 * what it decodes to has been checked. A secret there can't be masked, so it ends the reply.
 */
final class Packed implements Stage {
  private static final int MAX_WAITING_BYTES = 8 << 20;

  /** Deflate can't pass this. */
  private static final int MAX_RATIO = 1_100;

  private static final int FREE_BYTES = 64 << 20;

  /** Once so much of the decoded body has been cleared, so many of the waiting bytes may go. */
  private record Step(long decoded, long packed) {}

  private final Units units;
  private final Decoder decoder;
  private final Budget.Share budget;
  private final Consumer<ByteBuf> out;
  private final Masker masker;
  private final ByteBuf waiting = Unpooled.buffer(0);
  private final Deque<Step> steps = new ArrayDeque<>();
  private long checked;
  private long sent;
  private long decoded;
  private long cleared;

  Packed(
      Needles needles, Units units, Decoder decoder, Budget.Share budget, Consumer<ByteBuf> out) {
    this.units = units;
    this.decoder = decoder;
    this.budget = budget;
    this.out = out;
    masker =
        new Masker(
            needles,
            plain -> {
              cleared += plain.readableBytes();
              plain.release();
            });
  }

  @Override
  public void feed(ByteBuf bytes, boolean last) {
    try {
      if (waiting.readableBytes() > MAX_WAITING_BYTES) {
        throw Screen.withheld("over 8 MiB of it would have to wait to be checked for secrets");
      }
      Refused.ifPresent(budget.take(bytes.readableBytes()));
      waiting.writeBytes(bytes);
    } finally {
      bytes.release();
    }
    for (ByteBuf rest = unchecked(); rest.isReadable(); rest = unchecked()) {
      long length = units.next(rest);
      if (length == 0 || length > rest.readableBytes()) {
        break;
      }
      checked += length;
      decoder.decode(rest.slice(0, (int) length), this::check);
      if (!steps.isEmpty() && steps.getLast().decoded == decoded) {
        steps.removeLast();
      }
      steps.add(new Step(decoded, checked));
    }
    if (last && unchecked().isReadable()) {
      throw Decoder.broken();
    }
    if (last) {
      masker.letGo();
    }
    sendCleared();
  }

  private void check(ByteBuf plain) {
    decoded += plain.readableBytes();
    masker.feed(plain, false);
    if (masker.hasFound()) {
      throw Screen.withheld("it holds a credential, and is compressed, so that can't be masked");
    }
    if (decoded > FREE_BYTES + checked * MAX_RATIO) {
      throw Screen.withheld("it expands over " + MAX_RATIO + " times");
    }
  }

  @Override
  public boolean holds() {
    return masker.holds();
  }

  @Override
  public void letGo() {
    masker.letGo();
    sendCleared();
  }

  @Override
  public void close() {
    budget.giveBack(waiting.readableBytes());
    waiting.release();
    decoder.close();
  }

  private void sendCleared() {
    long upTo = sent;
    while (!steps.isEmpty() && steps.getFirst().decoded <= cleared) {
      upTo = steps.removeFirst().packed;
    }
    if (upTo > sent) {
      int length = (int) (upTo - sent);
      sent = upTo;
      budget.giveBack(length);
      out.accept(Buffers.POOL.buffer(length).writeBytes(waiting, length));
      Budget.compact(waiting);
    }
  }

  private ByteBuf unchecked() {
    int from = waiting.readerIndex() + (int) (checked - sent);
    return waiting.slice(from, waiting.writerIndex() - from);
  }
}
