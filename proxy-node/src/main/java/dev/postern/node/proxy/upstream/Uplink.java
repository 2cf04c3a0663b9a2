package dev.postern.node.proxy.upstream;

import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.HostName;
import dev.postern.policy.Reason;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.proxy.ProxyHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * The node's network, as one event loop uses it: directly, or through the operator's proxy. It
 * judges nothing. Its channels come not yet reading.
 */
public record Uplink(EventLoop loop, Resolver resolver, Optional<UpstreamProxy> proxy) {
  private static final int TIMEOUT_SECONDS = 10;
  private static final int KEEPALIVE_SECONDS = 60;

  /** Whether the host is passed on by name, so that we never learn its addresses. */
  boolean delegates(Destination to) {
    return to.host() instanceof HostName
        && proxy.filter(via -> via.resolves() && via.carries(to)).isPresent();
  }

  Future<Channel> connectByName(Destination to) {
    return tunnel(
        proxy.orElseThrow(),
        InetSocketAddress.createUnresolved(to.host().toString(), to.port()),
        to);
  }

  Future<Channel> connect(Destination to, Address address) {
    var socket = new InetSocketAddress(address.ip(), to.port());
    return proxy
        .filter(via -> via.carries(to) && via.carries(new Destination(address, to.port())))
        .map(via -> tunnel(via, socket, to))
        .orElseGet(() -> open(socket, Optional.empty(), to));
  }

  private Future<Channel> tunnel(UpstreamProxy via, InetSocketAddress target, Destination to) {
    return Futures.then(
        loop,
        resolver.resolve(via.at().host()),
        addresses ->
            Futures.then(
                loop,
                Race.run(
                    loop,
                    addresses,
                    address -> open(target, Optional.of(via.handler(address)), to)),
                won -> loop.newSucceededFuture(won.channel())));
  }

  /** Cancelling the result closes the socket. */
  private Future<Channel> open(
      InetSocketAddress target, Optional<ProxyHandler> tunnel, Destination to) {
    var channel = new EpollSocketChannel();
    channel.config().setAllocator(Buffers.POOL).setRecvByteBufAllocator(Buffers.READS);
    channel.config().setConnectTimeoutMillis(TIMEOUT_SECONDS * 1_000);
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    channel.config().setOption(EpollChannelOption.TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    tunnel.ifPresent(channel.pipeline()::addLast);
    Held early = Held.on(channel); // a server may speak, and end, before the socket has an owner
    loop.register(channel); // at once, since we are on that loop

    Promise<Channel> result = loop.newPromise();
    ChannelFuture connected = channel.connect(target);
    Future<?> ready =
        Futures.then(
            loop,
            connected,
            _ -> tunnel.map(ProxyHandler::connectFuture).orElse(loop.newSucceededFuture(channel)));
    ready.addListener(_ -> {
      if (ready.isSuccess()) {
        early.releaseOnRead();
        result.trySuccess(channel);
      } else {
        result.tryFailure(explain(ready.cause(), to, tunnel.isPresent()));
      }
    });
    return result.addListener(_ -> {
      if (!result.isSuccess()) {
        channel.close();
      }
    });
  }

  private static Refused explain(Throwable failure, Destination to, boolean tunnelled) {
    String target = tunnelled ? to + " through POSTERN_UPSTREAM_PROXY" : to.toString();
    return failure instanceof ConnectTimeoutException
        ? new Refused(Reason.TIMED_OUT, "no answer in " + TIMEOUT_SECONDS + " s from " + target)
        : new Refused(Reason.CONNECT_FAILED, "could not connect to " + target);
  }
}
