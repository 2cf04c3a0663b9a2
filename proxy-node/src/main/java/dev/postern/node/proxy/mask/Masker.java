package dev.postern.node.proxy.mask;

import dev.postern.node.proxy.upstream.Buffers;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;

/**
 * Replaces each byte of a secret with a star, wherever the stream is cut. The length stays the
 * same.
 *
 * <p>It holds back the trailing run of printable bytes, up to the longest form. Were it to hold
 * only what looks like the start of a secret, a sandbox could confirm guesses one byte at a time.
 */
final class Masker implements Stage {
  static final byte MASK = '*';

  private static final byte[] NOTHING = {};

  private final Needles needles;
  private final Consumer<ByteBuf> out;

  /** The trailing run, as it came. */
  private byte[] run = NOTHING;

  /** Which bytes are secret, counting from the run's first. */
  private BitSet marks = new BitSet(0);

  private int unsent;
  private boolean found;

  /** {@code out} takes ownership. */
  Masker(Needles needles, Consumer<ByteBuf> out) {
    this.needles = needles;
    this.out = out;
  }

  boolean hasFound() {
    return found;
  }

  @Override
  public void feed(ByteBuf bytes, boolean last) {
    int before = run.length;
    int total = before + bytes.readableBytes();
    if (before > 0) {
      needles.find(
          ByteBuffer.wrap(copy(bytes, 0, Math.min(total, before + needles.longest()))), 0, marks);
    }
    needles.find(bytes.nioBuffer(), before, marks);
    found |= !marks.isEmpty();

    int runStart = last ? total : startOfRun(bytes, total);
    byte[] nextRun = copy(bytes, runStart, total);
    int sendFrom = before - unsent;
    int sendTo = Math.max(sendFrom, runStart);
    sendOfRun(sendFrom, Math.min(before, sendTo));
    send(bytes.writerIndex(bytes.readerIndex() + Math.max(0, sendTo - before)), before);
    run = nextRun;
    unsent = total - sendTo;
    marks = marks.isEmpty() ? marks : marks.get(runStart, total);
  }

  @Override
  public boolean holds() {
    return unsent > 0;
  }

  @Override
  public void letGo() {
    sendOfRun(run.length - unsent, run.length);
    unsent = 0;
  }

  private int startOfRun(ByteBuf bytes, int total) {
    int earliest = Math.max(0, total - needles.longest() + 1);
    for (int at = total - 1; at >= Math.max(earliest, run.length); at--) {
      if (!needles.isPrintable(bytes.getByte(bytes.readerIndex() + at - run.length))) {
        return at + 1;
      }
    }
    return earliest;
  }

  /** Part of the run and the bytes that follow it. */
  private byte[] copy(ByteBuf following, int from, int to) {
    if (from == to) {
      return NOTHING;
    }
    byte[] part =
        Arrays.copyOfRange(run, Math.min(from, run.length), Math.min(from, run.length) + to - from);
    int start = Math.max(from, run.length);
    if (start < to) {
      following.getBytes(
          following.readerIndex() + start - run.length, part, start - from, to - start);
    }
    return part;
  }

  private void sendOfRun(int from, int to) {
    if (from < to) {
      // Pooled, since TLS gathers what follows into a buffer from the same allocator.
      send(Buffers.POOL.directBuffer(to - from).writeBytes(run, from, to - from), from);
    }
  }

  private void send(ByteBuf bytes, int position) {
    int end = position + bytes.readableBytes();
    for (int at = marks.nextSetBit(position); at >= 0 && at < end; at = marks.nextSetBit(at + 1)) {
      bytes.setByte(bytes.readerIndex() + at - position, MASK);
    }
    if (bytes.isReadable()) {
      out.accept(bytes);
    } else {
      bytes.release();
    }
  }
}
