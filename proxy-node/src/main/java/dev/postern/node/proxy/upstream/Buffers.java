package dev.postern.node.proxy.upstream;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;

/** Where the proxy's bytes live. */
public final class Buffers {
  /** The most that one read takes. Reads start small, and grow while they are filled. */
  public static final int MAX_READ_BYTES = 256 * 1024;

  public static final RecvByteBufAllocator READS =
      new AdaptiveRecvByteBufAllocator(2048, 2048, MAX_READ_BYTES).maxMessagesPerRead(4);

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

  private Buffers() {}
}
