package dev.postern.node.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.Proxy;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.dns.DnsResponder;
import dev.postern.node.proxy.dns.HostTable;
import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.egress.Journal;
import dev.postern.node.proxy.google.Metadata;
import dev.postern.node.proxy.google.MetadataServer;
import dev.postern.node.proxy.http.Origins;
import dev.postern.node.proxy.http.OwnCalls;
import dev.postern.node.proxy.http.Session;
import dev.postern.node.proxy.mask.NeedleCache;
import dev.postern.node.proxy.tls.Leaves;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.node.proxy.upstream.Uplink;
import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.HostName;
import dev.postern.policy.Policy;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import dev.postern.proto.RuleSet;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One sandbox's proxy. All of its connections, on both sides, live on one event loop, so nothing
 * here needs a lock, and a sandbox can keep at most one thread busy.
 */
final class SandboxGate implements Proxy.Gate {
  private static final Logger LOG = Logger.getLogger(SandboxGate.class);

  private static final int SWEEP_SECONDS = 10;

  private final UUID sandboxId;
  private final EventLoop loop;
  private final HostTable hosts;
  private final Journal journal;
  private final Pace pace;
  private final Leaves leaves;
  private final Budget.Share sockets;
  private final Budget.Share bodies;
  private final Dialer dialer;
  private final Origins origins;
  private final Dialer ownDialer;
  private final Origins ownOrigins;
  private final OwnCalls calls;
  private final NeedleCache needles = new NeedleCache();
  private final Resolved.Source secrets;
  private final List<Channel> listeners = new ArrayList<>();
  private final Set<Channel> clients = new HashSet<>();
  private final Map<Channel, Connection> connections = new HashMap<>();
  private final Future<?> sweeping;
  private final Consumer<SandboxGate> onClose;
  private volatile Policy<Credential> policy = Policy.closed();
  private volatile Clouds clouds = Clouds.of(policy);
  private volatile @Nullable Resolved resolved;
  private boolean closed;
  private boolean hasShed;

  SandboxGate(
      UUID sandboxId,
      EventLoop loop,
      HostTable hosts,
      Journal journal,
      Commons commons,
      Consumer<SandboxGate> onClose) {
    this.onClose = onClose;
    this.sandboxId = sandboxId;
    this.loop = loop;
    this.hosts = hosts;
    this.journal = journal;
    pace = new Pace(loop);
    leaves = commons.leaves();
    secrets = commons.secrets();
    sockets = commons.sockets().new Share();
    bodies = commons.bodies().new Share();
    Uplink uplink = commons.uplinks().apply(loop);
    dialer = new Dialer(uplink, commons.guard(), sockets, to -> policy.decide(to));
    origins = new Origins(dialer, commons.upstreamTls(), bodies);
    ownDialer =
        new Dialer(
            uplink,
            commons.guard(),
            sockets,
            to -> closed ? policy.decide(to) : Policy.ownCall(to));
    ownOrigins = new Origins(ownDialer, commons.upstreamTls(), bodies);
    calls = new OwnCalls(ownOrigins, commons.retries());
    sweeping = loop.scheduleWithFixedDelay(this::sweep, SWEEP_SECONDS, SWEEP_SECONDS, SECONDS);
  }

  /** Takes ownership of the sockets. */
  void listen(Channel dns, List<? extends ServerChannel> tcp) {
    DnsResponder.serveUdp(dns, hosts);
    listeners.add(loop.register(dns).syncUninterruptibly().channel());
    for (ServerChannel socket : tcp) {
      listeners.add(
          new ServerBootstrap()
              .group(loop)
              .channelFactory((ChannelFactory<ServerChannel>) () -> socket)
              .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
              .childOption(ChannelOption.ALLOCATOR, Buffers.POOL)
              .childHandler(
                  new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel client) {
                      accept(client);
                    }
                  })
              .register()
              .syncUninterruptibly()
              .channel());
    }
  }

  /** The listeners are transparent: a socket's local address is what the sandbox connected to. */
  private void accept(SocketChannel client) {
    Address address = new Address(client.localAddress().getAddress());
    int port = client.localAddress().getPort();
    Optional<Host> host =
        address.ip().isLoopbackAddress() ? Optional.empty() : hosts.hostAt(address);
    Optional<Refusal> overLimit = sockets.take(1);
    if (overLimit.isPresent()) {
      refuse(client, new Destination(host.orElse(address), port), overLimit.get());
      return;
    }
    clients.add(client);
    pace.govern(client);
    client
        .closeFuture()
        .addListener(_ -> {
          sockets.giveBack(1);
          clients.remove(client);
          connections.remove(client);
        });
    if (port == DnsResponder.PORT && !(host.orElse(address) instanceof HostName)) {
      DnsResponder.serveTcp(client, hosts);
    } else if (port == Proxy.METADATA_PORT && address.toString().equals(Proxy.METADATA_ADDRESS)) {
      Optional<Metadata> metadata = clouds.google();
      Optional<Refusal> refusal =
          metadata.isEmpty()
              ? Optional.of(new Refusal(Reason.PORT_CLOSED, "the sandbox has no gcp rule"))
              : MetadataServer.serve(client, metadata.get(), bodies);
      refusal.ifPresent(why -> refuse(client, new Destination(address, port), why));
    } else if (resolved == null) {
      // Clients try again after a reset, and would not after the closed policy's 403.
      refuse(
          client,
          new Destination(host.orElse(address), port),
          new Refusal(
              Reason.NODE_STARTING,
              "the node has restarted, and does not have the sandbox's config yet"));
    } else if (host.isEmpty()) {
      refuse(
          client,
          new Destination(address, port),
          new Refusal(Reason.ADDRESS_GUARDED, "our DNS gave no name this address"));
    } else {
      Connection connection = new Connection(this, client, new Destination(host.get(), port));
      connections.put(client, connection);
      connection.start();
    }
  }

  @Override
  public void enforce(RuleSet rules) {
    enforce(Resolved.of(rules, secrets));
  }

  @Override
  public void enforce(Proxy.Rotation rotation) {
    enforce(requireNonNull(resolved).after(rotation));
  }

  private void enforce(Resolved next) {
    loop.submit(
            () -> {
              resolved = next;
              enforce(next.policy());
            })
        .syncUninterruptibly();
  }

  @Override
  public Map<String, String> variables(Map<String, String> ofBox, Map<String, String> ofCommand) {
    return clouds.variables(ofBox, ofCommand);
  }

  private void enforce(Policy<Credential> next) {
    policy = next;
    clouds = Clouds.of(next);
    needles.clear();
    List.copyOf(connections.values()).forEach(connection -> connection.enforce(next));
    dialer.enforce();
  }

  @Override
  public void close() {
    sweeping.cancel(false);
    onClose.accept(this);
    listeners.forEach(listener -> listener.close().syncUninterruptibly());
    loop.submit(
            () -> {
              List.copyOf(clients).forEach(Sockets::reset);
              closed = true;
              hosts.close();
              enforce(Policy.closed());
              ownDialer.enforce();
            })
        .syncUninterruptibly();
    journal.close();
  }

  /**
   * Takes no more connections, and ends each one that has no request under way. Says if none is
   * left.
   */
  Future<Boolean> windDown() {
    return loop.submit(() -> {
      listeners.stream().filter(ServerChannel.class::isInstance).forEach(Channel::close);
      List.copyOf(connections.keySet()).forEach(Session::windDown);
      return connections.isEmpty();
    });
  }

  Future<Long> backlog() {
    return loop.submit(() -> Backlog.rank(sockets().toList()));
  }

  /** For when the node is short of buffers. */
  Future<?> shedBacklog() {
    return loop.submit(() -> {
      List<Channel> excess = Backlog.excess(sockets());
      excess.stream()
          .map(connections::get)
          .filter(Objects::nonNull)
          .forEach(connection -> connection.blame(Backlog.SHED));
      excess.forEach(Sockets::cut);
      if (!excess.isEmpty() && !hasShed) {
        hasShed = true;
        LOG.infof(
            "sandbox=%s lost %d connections: %s", sandboxId, excess.size(), Backlog.SHED.message());
      }
    });
  }

  private Stream<Channel> sockets() {
    return Stream.concat(clients.stream(), dialer.connections());
  }

  private void refuse(SocketChannel client, Destination destination, Refusal why) {
    journal.add(new Event(destination).refused(why));
    Sockets.reset(client);
  }

  private void sweep() {
    origins.sweep();
    ownOrigins.sweep();
    hasShed = false;
  }

  Journal journal() {
    return journal;
  }

  Policy<Credential> policy() {
    return policy;
  }

  Leaves leaves() {
    return leaves;
  }

  Dialer dialer() {
    return dialer;
  }

  Session session(Supplier<Verdict<Credential>> verdict, boolean tls, Session.Observer observer) {
    return new Session(verdict, tls, origins, calls, needles, bodies, observer);
  }
}
