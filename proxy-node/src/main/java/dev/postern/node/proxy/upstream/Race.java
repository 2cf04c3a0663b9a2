package dev.postern.node.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.policy.Address;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.Inet6Address;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Connects to whichever of a host's addresses answers first, giving each a short head start on the
 * next, so that a dead one costs little (RFC 8305).
 */
final class Race {
  private static final int HEAD_START_MILLIS = 250;
  private static final int MAX_PER_FAMILY = 4;

  record Winner(Address address, Channel channel) {}

  private final EventLoop loop;
  private final Function<Address, Future<Channel>> connect;
  private final Queue<Address> waiting = new ArrayDeque<>();
  private final Promise<Winner> winner;
  private int running;

  private Race(
      EventLoop loop, List<Address> addresses, Function<Address, Future<Channel>> connect) {
    this.loop = loop;
    this.connect = connect;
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

  /** The attempts that lose are cancelled. If all fail, so does this, as the last one did. */
  static Future<Winner> run(
      EventLoop loop, List<Address> addresses, Function<Address, Future<Channel>> connect) {
    Race race = new Race(loop, addresses, connect);
    race.startNext();
    return race.winner;
  }

  private void startNext() {
    Address address = waiting.poll();
    if (address == null || winner.isDone()) {
      return;
    }
    running++;
    if (!waiting.isEmpty()) {
      loop.schedule(this::startNext, HEAD_START_MILLIS, MILLISECONDS);
    }
    Future<Channel> attempt = connect.apply(address);
    attempt.addListener(_ -> onResult(address, attempt));
    winner.addListener(_ -> attempt.cancel(false));
  }

  private void onResult(Address address, Future<Channel> attempt) {
    running--;
    if (attempt.isSuccess()) {
      if (!winner.trySuccess(new Winner(address, attempt.getNow()))) {
        attempt.getNow().close();
      }
    } else if (!waiting.isEmpty()) {
      startNext();
    } else if (running == 0) {
      winner.tryFailure(attempt.cause());
    }
  }
}
