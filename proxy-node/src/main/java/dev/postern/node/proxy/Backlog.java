package dev.postern.node.proxy;

import dev.postern.node.proxy.http.Http2Link;
import dev.postern.node.proxy.upstream.Buffers;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Bytes that wait in the proxy for a slow reader. Backpressure bounds them for one connection, but
 * a sandbox can stall thousands. So when the node's buffers are half full, each sandbox is cut down
 * to a share, by ending the connections that hold the most.
 */
final class Backlog {
  static final int CHECK_MILLIS = 50;
  static final int SHARE_MEBIBYTES = 16;

  /** What a stalled connection holds: its write buffer, and the read that filled it. */
  private static final int STALLED_BYTES = 64 * 1024 + Buffers.MAX_READ_BYTES;

  private Backlog() {}

  static boolean isNodeShortOfBuffers() {
    return Buffers.POOL.metric().usedDirectMemory() > Runtime.getRuntime().maxMemory() / 2;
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
    Http2Link http2 = socket.pipeline().get(Http2Link.class);
    return http2 == null ? own : own + http2.heldBytes();
  }
}
