package dev.postern.node.proxy;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Bytes that wait in the proxy for a slow reader. Backpressure bounds them for one connection, but
 * a sandbox can stall thousands. So when the node's buffers are half full, each sandbox is cut down
 * to a share, by ending the connections that hold the most.
 */
final class Backlog {
  static final int CHECK_MILLIS = 50;
  static final int SHARE_MEBIBYTES = 16;

  /** What a stalled connection or stream holds: its write buffer, and the read that filled it. */
  private static final int STALLED_BYTES = 128 * 1024;

  private Backlog() {}

  static boolean isNodeShortOfBuffers() {
    return PooledByteBufAllocator.DEFAULT.metric().usedDirectMemory()
        > Runtime.getRuntime().maxMemory() / 2;
  }

  /** Those of one sandbox's sockets that must go. */
  static List<Channel> excess(Stream<Channel> sockets) {
    List<Channel> excess = new ArrayList<>();
    long kept = 0;
    for (var socket :
        sockets
            .map(each -> Map.entry(each, estimate(each)))
            .sorted(Map.Entry.comparingByValue())
            .toList()) {
      kept += socket.getValue();
      if (kept > SHARE_MEBIBYTES << 20) {
        excess.add(socket.getKey());
      }
    }
    return excess;
  }

  private static long estimate(Channel socket) {
    long own = socket.isWritable() && socket.config().isAutoRead() ? 0 : STALLED_BYTES;
    Http2FrameCodec http2 = socket.pipeline().get(Http2FrameCodec.class);
    return http2 == null ? own : own + estimate(http2.connection());
  }

  private static long estimate(Http2Connection connection) {
    var bytes = new AtomicLong();
    try {
      connection.forEachActiveStream(stream -> {
        boolean stalled = connection.remote().flowController().hasFlowControlled(stream);
        bytes.addAndGet(
            connection.local().flowController().unconsumedBytes(stream)
                + (stalled ? STALLED_BYTES : 0L));
        return true;
      });
    } catch (Http2Exception e) {
      throw new IllegalStateException("only a visitor throws this", e);
    }
    return bytes.get();
  }
}
