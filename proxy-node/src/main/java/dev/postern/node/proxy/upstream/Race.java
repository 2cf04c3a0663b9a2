package dev.postern.node.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.Reason;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.Collectors;

/**
 * Connects to whichever of a host's addresses answers first, giving each a short head start on the
 * next, so that a dead one costs little (RFC 8305).
 */
final class Race {
  private static final int HEAD_START_MILLIS = 250;
  private static final int TIMEOUT_SECONDS = 10;
  private static final int MAX_PER_FAMILY = 4;

  private final EventLoop loop;
  private final Destination destination;
  private final Queue<Address> waiting = new ArrayDeque<>();
  private final List<Channel> running = new ArrayList<>();
  private final Promise<Channel> winner;

  private Race(EventLoop loop, Destination destination, List<Address> addresses) {
    this.loop = loop;
    this.destination = destination;
    winner = loop.newPromise();
    var families =
        addresses.stream()
            .distinct()
            .collect(Collectors.partitioningBy(a -> a.ip() instanceof Inet6Address));
    for (int i = 0; i < MAX_PER_FAMILY; i++) {
      for (List<Address> family : families.values()) {
        family.stream().skip(i).findFirst().ifPresent(waiting::add);
      }
    }
  }

  /** The channel comes with no handler, and not yet reading. */
  static Future<Channel> connect(EventLoop loop, Destination destination, List<Address> addresses) {
    Race race = new Race(loop, destination, addresses);
    race.startNext();
    return race.winner;
  }

  private void startNext() {
    Address address = waiting.poll();
    if (address == null || winner.isDone()) {
      return;
    }
    ChannelFuture attempt =
        new Bootstrap()
            .group(loop)
            .channelFactory((ChannelFactory<Channel>) EpollSocketChannel::new)
            .disableResolver()
            .option(ChannelOption.AUTO_READ, false)
            .option(ChannelOption.SO_KEEPALIVE, true)
            .option(EpollChannelOption.TCP_KEEPIDLE, 60)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, TIMEOUT_SECONDS * 1_000)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(new InetSocketAddress(address.ip(), destination.port()));
    running.add(attempt.channel());
    if (!waiting.isEmpty()) {
      loop.schedule(this::startNext, HEAD_START_MILLIS, MILLISECONDS);
    }
    attempt.addListener(_ -> onResult(attempt));
  }

  private void onResult(ChannelFuture attempt) {
    running.remove(attempt.channel());
    if (attempt.isSuccess()) {
      if (!winner.trySuccess(attempt.channel())) {
        attempt.channel().close();
      }
      List.copyOf(running).forEach(Channel::close);
    } else if (!waiting.isEmpty()) {
      startNext();
    } else if (running.isEmpty()) {
      winner.tryFailure(
          attempt.cause() instanceof ConnectTimeoutException
              ? new Refused(
                  Reason.TIMED_OUT, destination + " did not answer in " + TIMEOUT_SECONDS + " s")
              : new Refused(Reason.CONNECT_FAILED, "could not connect to " + destination));
    }
  }
}
