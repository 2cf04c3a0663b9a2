package dev.postern.node.proxy.mask;

import com.google.common.primitives.Longs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.Arrays;

/** Says where a compressed stream may be cut, so that all before the cut can be decoded. */
interface Units {
  /** Anywhere. */
  Units BYTES = bytes -> bytes.readableBytes();

  /** A flag, a length, and that many bytes. */
  Units GRPC_MESSAGES =
      bytes -> bytes.readableBytes() < 5 ? 0 : 5 + bytes.getUnsignedInt(bytes.readerIndex() + 1);

  /**
   * The length of the unit that starts these bytes, or 0 if they are too few to tell. Once it is no
   * more than they hold, the caller takes that unit.
   */
  long next(ByteBuf bytes);

  /** RFC 8878. A block shows its literals before a decoder shows any of it. */
  static Units zstd() {
    return new Zstd();
  }

  /** A frame's header, each of its blocks, and each frame that is to be skipped. */
  final class Zstd implements Units {
    /** RFC 9659. */
    private static final long MAX_WINDOW = 8 << 20;

    private static final int MAGIC = 0xFD2FB528;
    private static final int SKIPPABLE = 0x184D2A50;
    private static final int RUN_LENGTH_BLOCK = 1;

    private boolean inFrame;
    private boolean checksummed;

    @Override
    public long next(ByteBuf bytes) {
      int at = bytes.readerIndex();
      if (bytes.readableBytes() < (inFrame ? 3 : 8)) {
        return 0;
      }
      if (!inFrame) {
        return (bytes.getIntLE(at) & ~0xf) == SKIPPABLE
            ? 8 + bytes.getUnsignedIntLE(at + 4)
            : header(bytes);
      }
      int block = bytes.getUnsignedMediumLE(at);
      boolean last = (block & 1) == 1;
      int length =
          3
              + ((block >> 1 & 3) == RUN_LENGTH_BLOCK ? 1 : block >> 3)
              + (last && checksummed ? 4 : 0);
      inFrame = !last || length > bytes.readableBytes();
      return length;
    }

    private long header(ByteBuf bytes) {
      int at = bytes.readerIndex();
      int flags = bytes.getUnsignedByte(at + 4);
      boolean oneSegment = (flags & 0x20) != 0;
      int sizeBytes = flags >> 6 > 0 || oneSegment ? 1 << (flags >> 6) : 0;
      int length = 5 + (oneSegment ? 0 : 1) + (1 << (flags & 3) >> 1) + sizeBytes;
      if (bytes.getIntLE(at) != MAGIC) {
        throw Decoder.broken();
      }
      if (length <= bytes.readableBytes()) {
        byte[] size =
            Arrays.copyOf(
                ByteBufUtil.getBytes(bytes, at + length - sizeBytes, sizeBytes), Long.BYTES);
        long window =
            oneSegment
                ? Long.reverseBytes(Longs.fromByteArray(size))
                : 1L << (10 + (bytes.getUnsignedByte(at + 5) >> 3));
        if (Long.compareUnsigned(window, MAX_WINDOW) > 0) {
          throw Screen.withheld("its zstd window is over 8 MiB");
        }
        inFrame = true;
        checksummed = (flags & 4) != 0;
      }
      return length;
    }
  }
}
