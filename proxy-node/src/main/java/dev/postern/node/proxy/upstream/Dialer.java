package dev.postern.node.proxy.upstream;

import dev.postern.policy.Address;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Destination;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The only way out of the node for one sandbox. It resolves a destination, checks every address,
 * dials one that it checked, and keeps the connection for as long as the policy would dial it
 * again.
 */
public final class Dialer {
  public static final int MAX_CONNECTIONS = 4_096;

  private final EventLoop loop;
  private final Resolver resolver;
  private final Supplier<AddressGuard> guard;
  private final Function<Destination, Verdict<?>> policy;
  private final Map<Channel, Dialled> open = new HashMap<>();
  private int dialling;

  private record Dialled(Destination destination, List<Address> resolved) {}

  public Dialer(
      EventLoop loop,
      Resolver resolver,
      Supplier<AddressGuard> guard,
      Function<Destination, Verdict<?>> policy) {
    this.loop = loop;
    this.resolver = resolver;
    this.guard = guard;
    this.policy = policy;
  }

  public EventLoop loop() {
    return loop;
  }

  /** Fails with {@link Refused}. The channel comes not yet reading. */
  public Future<Channel> dial(Destination destination) {
    Optional<Refusal> refusal = policy.apply(destination).refusal().or(this::checkLimit);
    if (refusal.isPresent()) {
      return loop.newFailedFuture(new Refused(refusal.get()));
    }
    dialling++;
    Future<Channel> channel =
        Futures.then(
            loop,
            resolver.resolve(destination.host()),
            resolved -> connect(new Dialled(destination, resolved)));
    return channel.addListener(_ -> dialling--);
  }

  /** Ends each connection that the policy no longer allows. */
  public void enforce() {
    List.copyOf(open.keySet()).forEach(this::enforce);
  }

  private Future<Channel> connect(Dialled target) {
    return Futures.then(
        loop,
        Race.connect(loop, target.destination(), permitted(target)),
        channel -> {
          open.put(channel, target);
          channel.closeFuture().addListener(_ -> open.remove(channel));
          enforce(channel); // the policy may have changed while we dialled
          return loop.newSucceededFuture(channel);
        });
  }

  private void enforce(Channel channel) {
    Dialled target = open.get(channel);
    try {
      if (target != null
          && !permitted(target)
              .contains(new Address(((InetSocketAddress) channel.remoteAddress()).getAddress()))) {
        Sockets.reset(channel);
      }
    } catch (Refused e) {
      Sockets.reset(channel);
    }
  }

  /** Never empty: throws {@link Refused} instead. */
  private List<Address> permitted(Dialled target) {
    Verdict<?> verdict = policy.apply(target.destination());
    Optional<Refusal> refusal = verdict.onAddresses(target.resolved());
    List<Address> permitted = new ArrayList<>();
    if (refusal.isEmpty()) {
      for (Address address : target.resolved()) {
        Optional<Refusal> guarded =
            guard.get().check(target.destination(), address, verdict.named());
        if (guarded.isEmpty()) {
          permitted.add(address);
        } else if (refusal.isEmpty()) {
          refusal = guarded;
        }
      }
    }
    if (permitted.isEmpty()) {
      throw new Refused(refusal.orElseThrow());
    }
    return permitted;
  }

  private Optional<Refusal> checkLimit() {
    return open.size() + dialling < MAX_CONNECTIONS
        ? Optional.empty()
        : Optional.of(
            new Refusal(
                Reason.LIMIT_REACHED,
                "a sandbox may have " + MAX_CONNECTIONS + " connections to origins"));
  }
}
