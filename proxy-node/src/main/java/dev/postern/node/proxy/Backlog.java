package dev.postern.node.proxy;

import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Holding;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Bytes that wait in the proxy for a slow reader, or for the rest of a message. Each connection's
 * are bounded, but a sandbox can stall thousands. So when the node's buffers are half full, the
 * sandbox that holds the most is cut down to a share, by ending the connections that hold the most.
 */
final class Backlog {
  static final int CHECK_MILLIS = 50;
  private static final int SHARE_MEBIBYTES = 16;

  static final Refusal SHED =
      new Refusal(
          Reason.LIMIT_REACHED,
          "the node is short of buffers, so the sandbox that holds the most may keep "
              + SHARE_MEBIBYTES
              + " MiB");

  /** What a stalled connection holds: its write buffer, and the read that filled it. */
  private static final int STALLED_BYTES = 64 * 1024 + Buffers.MAX_READ_BYTES;

  /** Any other may hold the start of a TLS record, a hello or a head, where we can't count it. */
  private static final int UNSEEN_BYTES = 32 * 1024;

  private Backlog() {}

  /** For a thread of its own, since it waits for the event loops. */
  static void check(Collection<SandboxGate> gates) {
    if (Buffers.areScarce()) {
      gates.stream().map(gate -> Map.entry(gate, gate.backlog())).toList().stream()
          .max(Comparator.comparing(each -> each.getValue().syncUninterruptibly().getNow()))
          .ifPresent(largest -> largest.getKey().shedBacklog().syncUninterruptibly());
    }
  }

  /**
   * What a sandbox's sockets hold. One that is seen to hold enough to be the cause outranks every
   * guess.
   */
  static long rank(List<Channel> sockets) {
    long all = sockets.stream().mapToLong(Backlog::estimate).sum();
    long seen = all - (long) UNSEEN_BYTES * sockets.size();
    return seen > Runtime.getRuntime().maxMemory() / 8 ? Integer.MAX_VALUE + seen : all;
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
    long own = socket.isWritable() && socket.config().isAutoRead() ? UNSEEN_BYTES : STALLED_BYTES;
    for (var handler : socket.pipeline()) {
      own += handler.getValue() instanceof Holding holding ? holding.heldBytes() : 0;
    }
    return own + (socket.isActive() ? socket.bytesBeforeWritable() : 0);
  }
}
