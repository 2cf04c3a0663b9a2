package dev.postern.node.proxy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.postern.node.Proxy;
import dev.postern.node.Web;
import dev.postern.node.proxy.dns.HostTable;
import dev.postern.node.proxy.egress.EgressLog;
import dev.postern.node.proxy.egress.Journal;
import dev.postern.node.proxy.http.Download;
import dev.postern.node.proxy.http.Origins;
import dev.postern.node.proxy.http.OwnCalls;
import dev.postern.node.proxy.tls.Authority;
import dev.postern.node.proxy.tls.Leaves;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.HostsFile;
import dev.postern.node.proxy.upstream.NodeGuard;
import dev.postern.node.proxy.upstream.Resolver;
import dev.postern.node.proxy.upstream.Uplink;
import dev.postern.node.proxy.upstream.UpstreamProxy;
import dev.postern.peer.Drain;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Destination;
import dev.postern.policy.Policy;
import io.grpc.StatusRuntimeException;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.Startup;
import io.quarkus.scheduler.Scheduled;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.SocketException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** The node's proxy: its event loops, and what the gates on them share. */
@Startup
@Default
@Readiness
@Singleton
class NettyProxy implements Proxy, Web, HealthCheck {
  private static final Logger LOG = Logger.getLogger(NettyProxy.class);

  private final EventLoopGroup loops =
      new EpollEventLoopGroup(
          Runtime.getRuntime().availableProcessors(), new DefaultThreadFactory("proxy"));
  private final Map<EventLoop, Uplink> uplinks = new ConcurrentHashMap<>();
  private final Map<UUID, SandboxGate> gates = new ConcurrentHashMap<>();
  private final ScheduledExecutorService watch =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("backlog", true));
  private final Budget names = Budget.ofNames(Runtime.getRuntime().maxMemory());
  private final EgressLog log;
  private final Authority authority;
  private final NodeGuard guard;
  private final Commons commons;

  NettyProxy(ProxySettings settings, SecretsClient secrets, EgressLog log)
      throws GeneralSecurityException, IOException {
    Optional<HostsFile> hostsFile = settings.hostsFile();
    Optional<UpstreamProxy> upstreamProxy = settings.upstreamProxy();
    this.log = log;
    authority = new Authority(secrets, InstantSource.system());
    guard = settings.guard();
    commons =
        new Commons(
            new Leaves(() -> authority.issuer().orElseThrow(), InstantSource.system()),
            settings.upstreamTls(),
            guard,
            Budget.ofSockets(
                ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                    .getMaxFileDescriptorCount()),
            Budget.ofBodies(Runtime.getRuntime().maxMemory()),
            loop ->
                uplinks.computeIfAbsent(
                    loop, _ -> new Uplink(loop, new Resolver(loop, hostsFile), upstreamProxy)),
            new OwnCalls.Retries(),
            secrets);
    var _ =
        watch.scheduleWithFixedDelay(
            () -> Backlog.check(gates.values()), 0, Backlog.CHECK_MILLIS, MILLISECONDS);
  }

  @Override
  public List<X509Certificate> roots() {
    return Stream.concat(
            Stream.of(authority.rootCertificate()), commons.upstreamTls().extraRoots().stream())
        .toList();
  }

  @Override
  public Gate open(UUID sandboxId, Listeners listeners, Path stateDir) throws IOException {
    Channel dns = new EpollDatagramChannel(listeners.dns());
    List<EpollServerSocketChannel> tcp =
        listeners.tcp().stream().map(EpollServerSocketChannel::new).toList();
    SandboxGate gate;
    try {
      authority.rootCertificate(); // a gate must never be without an issuer
      EventLoop loop = loops.next();
      Journal journal = log.open(sandboxId, stateDir, loop);
      gate =
          new SandboxGate(
              sandboxId,
              loop,
              new HostTable(stateDir.resolve("host-table"), names.new Share()),
              journal,
              commons,
              closed -> gates.remove(sandboxId, closed));
    } catch (IOException | RuntimeException e) {
      Stream.concat(Stream.of(dns), tcp.stream())
          .forEach(socket -> socket.unsafe().closeForcibly());
      throw e;
    }
    gates.put(sandboxId, gate);
    gate.listen(dns, tcp);
    return gate;
  }

  Optional<SandboxGate> gateOf(UUID sandboxId) {
    return Optional.ofNullable(gates.get(sandboxId));
  }

  AddressGuard guard() {
    return guard.get();
  }

  @Override
  public Reply get(Destination origin, String target, Map<String, String> headers)
      throws IOException {
    var dialer =
        new Dialer(
            commons.uplinks().apply(loops.next()),
            guard,
            commons.sockets().new Share(),
            Policy::ownCall);
    return Download.get(
        new Origins(dialer, commons.upstreamTls(), commons.bodies().new Share()),
        origin,
        target,
        headers);
  }

  @Scheduled(every = "10s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void keepCurrent() throws SocketException {
    guard.refresh();
    renew();
  }

  private void renew() {
    try {
      authority.renewIfDue();
    } catch (StatusRuntimeException e) {
      LOG.warnf("No new intermediate CA from the secrets service yet: %s", e.getMessage());
    }
  }

  /** Asking is what makes a node that started before the secrets service ready without delay. */
  @Override
  public HealthCheckResponse call() {
    if (authority.issuer().isEmpty()) {
      renew();
    }
    return HealthCheckResponse.named("intermediate CA")
        .status(authority.issuer().isPresent() && commons.leaves().canIssue())
        .build();
  }

  void drain(
      @Observes @Priority(Drain.PRIORITY + 2) ShutdownDelayInitiatedEvent event, Drain drain) {
    drain.await(
        "connections",
        1,
        () ->
            gates.values().stream().map(SandboxGate::windDown).toList().stream()
                .allMatch(idle -> idle.syncUninterruptibly().getNow()));
  }

  @PreDestroy
  void stop() {
    watch.shutdownNow();
    gates.values().forEach(gate -> gate.journal().settle());
    loops.shutdownGracefully(0, 2, SECONDS).syncUninterruptibly();
    commons.leaves().close();
    commons.upstreamTls().close();
  }
}
