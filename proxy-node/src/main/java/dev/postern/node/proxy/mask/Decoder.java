package dev.postern.node.proxy.mask;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.DecoderJNI;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Refused;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Undoes one compression, a little at a time, so that the caller can stop one that never ends. */
interface Decoder {
  /**
   * Gives {@code out} ownership of all that these bytes complete. Throws {@link Refused}.
   *
   * @param bytes stay the caller's, unread
   */
  void decode(ByteBuf bytes, Consumer<ByteBuf> out);

  void close();

  static Refused broken() {
    return Screen.withheld("its compression is broken, so it can't be checked for secrets");
  }

  /** gzip and deflate. */
  final class Zlib implements Decoder {
    /** Expands to 2 MiB at most. */
    private static final int STEP = 2_048;

    private final EmbeddedChannel channel;

    Zlib(boolean gzip) {
      channel =
          new EmbeddedChannel(
              gzip ? new JdkZlibDecoder(true, 0) : new JdkZlibDecoder(ZlibWrapper.ZLIB_OR_NONE, 0));
    }

    @Override
    public void decode(ByteBuf bytes, Consumer<ByteBuf> out) {
      for (int at = bytes.readerIndex(); at < bytes.writerIndex(); at += STEP) {
        try {
          channel.writeInbound(bytes.copy(at, Math.min(STEP, bytes.writerIndex() - at)));
        } catch (DecoderException e) {
          throw broken();
        }
        for (ByteBuf plain; (plain = channel.readInbound()) != null; ) {
          out.accept(plain);
        }
      }
    }

    @Override
    public void close() {
      channel.close();
      channel.releaseInbound();
    }
  }

  /** Netty's own can't be stopped in the middle of its input. */
  final class Brotli implements Decoder {
    private static final int STEP = 16 << 10;

    private final DecoderJNI.Wrapper decoder;

    Brotli() {
      Brotli4jLoader.ensureAvailability();
      try {
        decoder = new DecoderJNI.Wrapper(STEP, 4 * STEP);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void decode(ByteBuf bytes, Consumer<ByteBuf> out) {
      int at = bytes.readerIndex();
      while (true) {
        while (decoder.hasOutput()) {
          out.accept(Unpooled.copiedBuffer(decoder.pull()));
        }
        int length = Math.min(STEP, bytes.writerIndex() - at);
        switch (decoder.getStatus()) {
          case OK -> decoder.push(0);
          case NEEDS_MORE_OUTPUT -> out.accept(Unpooled.copiedBuffer(decoder.pull()));
          case NEEDS_MORE_INPUT, DONE -> {
            if (length == 0) {
              return;
            }
            if (decoder.getStatus() == DecoderJNI.Status.DONE) {
              throw broken();
            }
            bytes.getBytes(at, decoder.getInputBuffer().clear().limit(length));
            decoder.push(length);
            at += length;
          }
          case ERROR -> throw broken();
        }
      }
    }

    @Override
    public void close() {
      decoder.destroy();
    }
  }

  /** Its input is whole blocks; see {@link Units#zstd}. */
  final class Zstd implements Decoder {
    private static final int STEP = 128 << 10;

    private final ZstdDecompressCtx context = new ZstdDecompressCtx();

    @Override
    public void decode(ByteBuf bytes, Consumer<ByteBuf> out) {
      ByteBuf direct =
          Buffers.POOL.directBuffer(bytes.readableBytes()).writeBytes(bytes.duplicate());
      try {
        ByteBuffer source = direct.nioBuffer();
        for (int written = STEP; written == STEP || source.hasRemaining(); ) {
          ByteBuf plain = Buffers.POOL.directBuffer(STEP);
          ByteBuffer target = plain.nioBuffer(0, STEP);
          try {
            context.decompressDirectByteBufferStream(target, source);
          } catch (ZstdException e) {
            plain.release();
            throw broken();
          }
          written = target.position();
          out.accept(plain.writerIndex(written));
        }
      } finally {
        direct.release();
      }
    }

    @Override
    public void close() {
      context.close();
    }
  }
}
