package dev.postern.node.proxy.upstream;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.postern.policy.Address;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The only way out of the node for one sandbox. It resolves a destination, checks every address,
 * dials one that it checked, and keeps the connection for as long as the policy would dial it
 * again.
 */
public final class Dialer {

  /**
   * How an open connection was reached.
   *
   * @param resolved all of the host's addresses; none if the operator's proxy resolved it
   * @param dialled the one of them that it goes to
   */
  private record Route(Destination destination, List<Address> resolved, List<Address> dialled) {}

  /** Each costs a query, and a place in the resolver's cache for up to five minutes. */
  private static final int MAX_HOSTS = 4_096;

  /** Each may tie up one of the node's ports to an address for a minute, and Linux has 28,232. */
  private static final int MAX_DIALS = 16_384;

  private final Uplink uplink;
  private final EventLoop loop;
  private final Supplier<AddressGuard> guard;
  private final Function<Destination, Verdict<?>> policy;
  private final Map<Channel, Route> open = new HashMap<>();
  private final Budget.Share sockets;
  private Set<Host> hosts = new HashSet<>();
  private int dials;
  private long minuteBegan = System.nanoTime();

  public Dialer(
      Uplink uplink,
      Supplier<AddressGuard> guard,
      Budget.Share sockets,
      Function<Destination, Verdict<?>> policy) {
    this.uplink = uplink;
    this.sockets = sockets;
    this.guard = guard;
    this.policy = policy;
    loop = uplink.loop();
  }

  public EventLoop loop() {
    return loop;
  }

  /** Fails with {@link Refused}. The channel comes not yet reading. */
  public Future<Channel> dial(Destination to) {
    Optional<Refusal> refusal =
        policy.apply(to).refusal().or(() -> count(to.host())).or(() -> sockets.take(1));
    if (refusal.isPresent()) {
      return loop.newFailedFuture(new Refused(refusal.get()));
    }

    Future<Channel> channel =
        uplink.delegates(to)
            ? Futures.then(
                loop,
                uplink.connectByName(to),
                opened -> keep(opened, new Route(to, List.of(), List.of())))
            : Futures.then(
                loop, uplink.resolver().resolve(to.host()), resolved -> connect(to, resolved));
    return channel.addListener(_ ->
        (channel.isSuccess() ? channel.getNow().closeFuture() : channel)
            .addListener(_ -> sockets.giveBack(1)));
  }

  private Optional<Refusal> count(Host host) {
    if (System.nanoTime() - minuteBegan > MINUTES.toNanos(1)) {
      minuteBegan = System.nanoTime();
      hosts = new HashSet<>();
      dials = 0;
    }
    if (dials == MAX_DIALS || (hosts.size() == MAX_HOSTS && !hosts.contains(host))) {
      return Optional.of(
          new Refusal(
              Reason.LIMIT_REACHED,
              "in a minute, a sandbox may open %d connections, to %d different hosts"
                  .formatted(MAX_DIALS, MAX_HOSTS)));
    }
    hosts.add(host);
    dials++;
    return Optional.empty();
  }

  public Stream<Channel> connections() {
    return open.keySet().stream();
  }

  /** Ends each connection that the policy no longer allows. */
  public void enforce() {
    Map.copyOf(open).forEach((channel, route) -> check(route).ifPresent(_ -> Sockets.cut(channel)));
  }

  /** Those of a destination's addresses that may be dialled. Throws {@link Refused} if none may. */
  public static List<Address> permitted(
      Verdict<?> verdict, List<Address> resolved, AddressGuard guard) {
    Refused.ifPresent(verdict.onAddresses(resolved));
    Function<Address, Optional<Refusal>> check =
        address -> guard.check(verdict.destination(), address, verdict.named());
    List<Address> permitted =
        resolved.stream().filter(address -> check.apply(address).isEmpty()).toList();
    if (permitted.isEmpty()) {
      Refused.ifPresent(resolved.stream().findFirst().flatMap(check));
    }
    return permitted;
  }

  private Future<Channel> connect(Destination to, List<Address> resolved) {
    List<Address> permitted;
    try {
      permitted = permitted(policy.apply(to), resolved, guard.get());
    } catch (Refused e) {
      return loop.newFailedFuture(e);
    }
    return Futures.then(
        loop,
        Race.run(
            loop,
            permitted,
            address ->
                address.equals(permitted.getFirst())
                    ? uplink.connect(to, address)
                    : alsoTry(to, address)),
        won -> keep(won.channel(), new Route(to, resolved, List.of(won.address()))));
  }

  /** The dial has paid for one socket, and attempts overlap. */
  private Future<Channel> alsoTry(Destination to, Address address) {
    Optional<Refusal> refusal = sockets.take(1);
    return refusal.isPresent()
        ? loop.newFailedFuture(new Refused(refusal.get()))
        : uplink.connect(to, address).addListener(_ -> sockets.giveBack(1));
  }

  private Future<Channel> keep(Channel channel, Route route) {
    Optional<Refusal> refusal = check(route); // the policy may have changed while we dialled
    if (refusal.isPresent()) {
      Sockets.reset(channel);
      return loop.newFailedFuture(new Refused(refusal.get()));
    }
    open.put(channel, route);
    channel.closeFuture().addListener(_ -> open.remove(channel));
    return loop.newSucceededFuture(channel);
  }

  private Optional<Refusal> check(Route route) {
    Verdict<?> verdict = policy.apply(route.destination());
    return verdict
        .onAddresses(route.resolved())
        .or(() ->
            route.dialled().stream()
                .flatMap(address ->
                    guard.get().check(route.destination(), address, verdict.named()).stream())
                .findFirst());
  }
}
