package dev.postern.node.proxy.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.proxy.tls.UpstreamTls;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.policy.Destination;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** One sandbox's HTTP connections to origins. They are never shared with another sandbox. */
public final class Origins {
  private static final int MAX_IDLE_SECONDS = 60;

  /**
   * Common servers close an idle connection after five seconds. A request that crossed that close
   * would be lost, so one that can't be sent twice gets no older connection than this.
   */
  private static final long SURELY_OPEN_NANOS = SECONDS.toNanos(4);

  record Key(Destination destination, boolean tls) {}

  private final Dialer dialer;
  private final UpstreamTls tls;
  private final EventLoop loop;
  private final Map<Key, Deque<Http1Client>> idle = new HashMap<>();

  public Origins(Dialer dialer, UpstreamTls tls) {
    this.dialer = dialer;
    this.tls = tls;
    loop = dialer.loop();
  }

  Future<Leg> acquire(Key key, boolean mayBeStale) {
    Deque<Http1Client> kept = idle.get(key);
    Http1Client newest = kept == null ? null : kept.peekLast();
    if (kept != null && newest != null && (mayBeStale || newest.idleNanos() < SURELY_OPEN_NANOS)) {
      return loop.newSucceededFuture(kept.removeLast());
    }
    return Futures.then(
        loop, connect(key), channel -> loop.newSucceededFuture(http1(key, channel)));
  }

  /** Closes the connections that have been idle for long. */
  public void sweep() {
    idle.values().stream()
        .flatMap(Deque::stream)
        .filter(leg -> leg.idleNanos() > SECONDS.toNanos(MAX_IDLE_SECONDS))
        .toList()
        .forEach(leg -> leg.channel.close());
    idle.values().removeIf(Deque::isEmpty);
  }

  private Leg http1(Key key, Channel channel) {
    var leg =
        new Http1Client(
            channel, unused -> idle.computeIfAbsent(key, _ -> new ArrayDeque<>()).add(unused));
    channel.closeFuture().addListener(_ -> idle.getOrDefault(key, new ArrayDeque<>()).remove(leg));
    return leg;
  }

  private Future<Channel> connect(Key key) {
    Future<Channel> socket = dialer.dial(key.destination());
    return key.tls()
        ? Futures.then(loop, socket, channel -> tls.handshake(channel, key.destination()))
        : socket;
  }
}
