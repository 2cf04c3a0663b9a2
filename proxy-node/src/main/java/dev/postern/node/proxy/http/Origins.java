package dev.postern.node.proxy.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.proxy.tls.UpstreamTls;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.policy.Destination;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One sandbox's HTTP connections to origins. They are never shared with another sandbox. */
public final class Origins {
  private static final long MAX_IDLE_NANOS = SECONDS.toNanos(60);

  /**
   * Common servers close an idle HTTP/1.1 connection after five seconds. A request that crossed
   * that close would be lost, so one that can't be sent twice gets no older connection than this.
   */
  private static final long SURELY_OPEN_NANOS = SECONDS.toNanos(4);

  /**
   * Requests with the same key may share a connection.
   *
   * @param http2 under TLS, whether to offer it; in clear, whether to speak it
   */
  record Key(Destination destination, boolean tls, boolean http2) {}

  private final Dialer dialer;
  private final UpstreamTls tls;
  private final Budget.Share heads;
  private final EventLoop loop;
  private final Map<Key, Pool> pools = new HashMap<>();

  private static final class Pool {
    final Deque<Http1Client> idle = new ArrayDeque<>();
    final List<Http2Origin> multiplexed = new ArrayList<>();
    boolean choseHttp1;

    /** A connection that may turn out to be HTTP/2, and so serve all who wait for it. */
    @Nullable Future<?> opening;
  }

  public Origins(Dialer dialer, UpstreamTls tls, Budget.Share heads) {
    this.heads = heads;
    this.dialer = dialer;
    this.tls = tls;
    loop = dialer.loop();
  }

  EventLoop loop() {
    return loop;
  }

  Future<Leg> acquire(Key key, boolean mayBeStale) {
    Pool pool = pool(key);
    for (Http2Origin origin : pool.multiplexed) {
      if (origin.hasRoom()) {
        return loop.newSucceededFuture(origin.openStream());
      }
    }
    Http1Client newest = pool.idle.peekLast();
    if (newest != null && (mayBeStale || newest.idleNanos() < SURELY_OPEN_NANOS)) {
      return loop.newSucceededFuture(pool.idle.removeLast());
    }
    if (pool.opening != null && !pool.opening.isDone()) {
      return Futures.then(loop, pool.opening, _ -> acquire(key, mayBeStale));
    }
    Future<Leg> leg = Futures.then(loop, connect(key), channel -> start(key, channel));
    pool.opening = key.http2() && !pool.choseHttp1 ? leg : null;
    return leg;
  }

  /** Closes the connections that have been idle for long, and forgets their origins. */
  public void sweep() {
    for (Pool pool : List.copyOf(pools.values())) {
      pool.idle.stream()
          .filter(leg -> leg.idleNanos() > MAX_IDLE_NANOS)
          .toList()
          .forEach(leg -> leg.channel.close());
      pool.multiplexed.stream()
          .filter(origin -> origin.idleNanos() > MAX_IDLE_NANOS)
          .toList()
          .forEach(Http2Origin::close);
    }
    pools.values().removeIf(pool -> pool.idle.isEmpty() && pool.multiplexed.isEmpty());
  }

  private Pool pool(Key key) {
    return pools.computeIfAbsent(key, _ -> new Pool());
  }

  private Future<Channel> connect(Key key) {
    Future<Channel> socket = dialer.dial(key.destination());
    return key.tls()
        ? Futures.then(
            loop, socket, channel -> tls.handshake(channel, key.destination(), key.http2()))
        : socket;
  }

  private Future<Leg> start(Key key, Channel channel) {
    if (!channel.isActive()) {
      return loop.newFailedFuture(new ClosedChannelException());
    }
    boolean http2 = key.tls() ? UpstreamTls.choseHttp2(channel) : key.http2();
    pool(key).choseHttp1 = !http2;
    if (!http2) {
      var leg = new Http1Client(channel, heads, unused -> pool(key).idle.add(unused));
      channel.closeFuture().addListener(_ -> pool(key).idle.remove(leg));
      return loop.newSucceededFuture(leg);
    }
    return Futures.then(
        loop,
        Http2Origin.on(channel, heads, key.tls()),
        origin -> {
          pool(key).multiplexed.add(origin);
          channel.closeFuture().addListener(_ -> pool(key).multiplexed.remove(origin));
          return loop.newSucceededFuture(origin.openStream());
        });
  }
}
