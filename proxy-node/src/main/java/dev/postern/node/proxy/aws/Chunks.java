package dev.postern.node.proxy.aws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Reason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Signs the chunks of an {@code aws-chunked} body again. A signature comes before its data, so one
 * chunk is kept at a time. No length changes.
 */
final class Chunks {
  private static final int MAX_CHUNK_BYTES = 16 << 20;
  private static final int MAX_LINE_BYTES = 1_024;
  private static final int MAX_TRAILER_BYTES = 8_192;
  private static final int SIGNATURE_LENGTH = 64;
  private static final Pattern HEAD =
      Pattern.compile("(\\p{XDigit}{1,8});chunk-signature=\\p{XDigit}{64}\r\n");
  private static final Pattern TRAILER_SIGNATURE =
      Pattern.compile("(?i)(x-amz-trailer-signature: *)\\p{XDigit}{64}\r?\n");

  private final SigV4.Chain chain;
  private final Budget.Share budget;
  private final ByteBuf waiting = Buffers.POOL.buffer();
  private final StringBuilder trailers = new StringBuilder();
  private int wanted;
  private boolean pastChunks;

  Chunks(SigV4.Chain chain, Budget.Share budget) {
    this.chain = chain;
    this.budget = budget;
  }

  /** Takes ownership of {@code bytes}, and gives all that is now whole. Throws {@link Refused}. */
  ByteBuf pass(ByteBuf bytes, boolean last) {
    try {
      Refused.ifPresent(budget.take(bytes.readableBytes()));
      waiting.writeBytes(bytes);
    } finally {
      bytes.release();
    }
    int signed = 0;
    for (int length; waiting.writerIndex() >= wanted && (length = signNext(signed)) > 0; ) {
      signed += length;
    }
    if (last && (!pastChunks || signed < waiting.writerIndex())) {
      throw malformed("it ends in the middle");
    }
    if (signed == 0) {
      return Unpooled.EMPTY_BUFFER;
    }
    ByteBuf whole = waiting.readBytes(signed);
    Budget.compact(waiting);
    wanted -= signed;
    budget.giveBack(signed);
    return whole;
  }

  void close() {
    budget.giveBack(waiting.readableBytes());
    waiting.release();
  }

  /** The length of the chunk or trailer that starts there, or 0 if it is not whole. */
  private int signNext(int at) {
    int available = waiting.writerIndex() - at;
    int lineLength = waiting.bytesBefore(at, Math.min(available, MAX_LINE_BYTES), (byte) '\n') + 1;
    if (lineLength == 0) {
      if (available >= MAX_LINE_BYTES) {
        throw malformed("a line is too long");
      }
      return 0;
    }
    String line = waiting.toString(at, lineLength, ISO_8859_1);
    return pastChunks ? signTrailer(at, line) : signChunk(at, line);
  }

  private int signChunk(int at, String line) {
    Matcher head = HEAD.matcher(line);
    if (!head.matches()) {
      throw malformed("a chunk does not start with its size and signature");
    }
    long size = Long.parseLong(head.group(1), 16);
    if (size > MAX_CHUNK_BYTES) {
      throw new Refused(Reason.BODY_TOO_LARGE, "a signed chunk may have at most 16 MiB");
    }
    int data = at + line.length();
    wanted = data + (int) size + (size == 0 ? 0 : 2);
    if (wanted > waiting.writerIndex()) {
      return 0;
    }
    waiting.setCharSequence(
        data - 2 - SIGNATURE_LENGTH, chain.chunk(waiting.nioBuffer(data, (int) size)), US_ASCII);
    pastChunks = size == 0;
    return wanted - at;
  }

  private int signTrailer(int at, String line) {
    Matcher signature = TRAILER_SIGNATURE.matcher(line);
    if (signature.matches()) {
      waiting.setCharSequence(at + signature.end(1), chain.trailers(trailers.toString()), US_ASCII);
    } else if (trailers.length() > MAX_TRAILER_BYTES) {
      throw malformed("its trailers are too long");
    } else if (!line.isBlank()) {
      trailers.append(line.strip()).append('\n');
    }
    return line.length();
  }

  private static Refused malformed(String why) {
    return new Refused(Reason.BAD_REQUEST, "the chunk-signed body can't be read: " + why);
  }
}
