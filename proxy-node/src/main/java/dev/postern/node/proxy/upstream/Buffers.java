package dev.postern.node.proxy.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import java.util.function.BooleanSupplier;

/** Where the proxy's bytes live. */
public final class Buffers {
  /** The most that one read takes. Reads start small, and grow while they are filled. */
  public static final int MAX_READ_BYTES = 256 * 1024;

  public static final RecvByteBufAllocator READS = reads(() -> false);

  private static final int SMALL_READ_BYTES = 4096;

  private static final int PAGE_BYTES = 8192;

  /** 4 MiB, so that a transfer stays inside one. Quarkus's pool has chunks smaller than a read. */
  private static final int CHUNK_ORDER = 9;

  /**
   * The kernel copies into a buffer far more slowly, on some processors, if it starts off a cache
   * line.
   */
  private static final int ALIGNMENT = 64;

  /** Direct memory only, with an arena for each event loop. */
  public static final PooledByteBufAllocator POOL =
      new PooledByteBufAllocator(
          true,
          0,
          Runtime.getRuntime().availableProcessors(),
          PAGE_BYTES,
          CHUNK_ORDER,
          PooledByteBufAllocator.defaultSmallCacheSize(),
          PooledByteBufAllocator.defaultNormalCacheSize(),
          false,
          ALIGNMENT);

  private static volatile boolean scarce;

  private Buffers() {}

  /** Looks again whether half of them are in use. Until they no longer are, every read is small. */
  public static boolean areScarce() {
    long half = Runtime.getRuntime().maxMemory() / 2;
    scarce = POOL.metric().usedDirectMemory() > half && POOL.pinnedDirectMemory() > half;
    return scarce;
  }

  /** Reads that are also small for as long as that holds. */
  @SuppressWarnings("deprecation") // Netty has no other type for a handle to delegate to.
  public static RecvByteBufAllocator reads(BooleanSupplier sparingly) {
    final class Sized extends RecvByteBufAllocator.DelegatingHandle
        implements RecvByteBufAllocator.ExtendedHandle {
      Sized(RecvByteBufAllocator.Handle adaptive) {
        super(adaptive);
      }

      @Override
      public ByteBuf allocate(ByteBufAllocator pool) {
        return pool.ioBuffer(
            scarce || sparingly.getAsBoolean() ? Math.min(guess(), SMALL_READ_BYTES) : guess());
      }

      @Override
      public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
        return ((RecvByteBufAllocator.ExtendedHandle) delegate()).continueReading(mayHaveMore);
      }
    }
    var adaptive =
        new AdaptiveRecvByteBufAllocator(2048, 2048, MAX_READ_BYTES).maxMessagesPerRead(4);
    return () -> new Sized(adaptive.newHandle());
  }
}
