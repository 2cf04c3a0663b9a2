package dev.postern.node.sync;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.command.Commands;
import dev.postern.node.file.FileService;
import dev.postern.node.proxy.EgressService;
import dev.postern.node.snapshot.SnapshotService;
import dev.postern.peer.Callers;
import dev.postern.peer.PeerChannels;
import dev.postern.peer.PeerConfig;
import dev.postern.proto.EgressGrpc;
import dev.postern.proto.NodeSnapshotsGrpc;
import io.grpc.Server;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.health.Readiness;

/**
 * Serves {@link NodeService} with gRPC's own server, at the address where the other services have
 * Quarkus's. That one does not suit long streams: it cancels no call when a connection is lost,
 * lets one stalled stream hold up the rest, and breaks the connection if a cancelled call is
 * closed.
 */
@Startup
@Singleton
class NodeServer {
  private final Server server;

  NodeServer(
      Reconciler reconciler,
      Commands commands,
      SnapshotService snapshots,
      EgressService egress,
      @Readiness Heartbeat heartbeat,
      PeerConfig identity,
      @ConfigProperty(name = "quarkus.http.host") String host,
      @ConfigProperty(name = "quarkus.http.ssl-port") int port,
      @ConfigProperty(name = "quarkus.grpc.server.max-inbound-message-size") int maxMessageBytes)
      throws IOException {
    Path dir = identity.dir();
    var credentials =
        TlsServerCredentials.newBuilder()
            .keyManager(dir.resolve("tls.crt").toFile(), dir.resolve("tls.key").toFile())
            .trustManager(dir.resolve("ca.crt").toFile())
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
            .build();
    var node = new NodeService(reconciler, commands);
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(host, port), credentials)
            .addService(NodeSnapshotsGrpc.bindService(snapshots))
            .addService(EgressGrpc.bindService(egress))
            .addService(node)
            .addService(new FileService(node::running))
            .directExecutor() // Each call starts a thread of its own.
            .flowControlWindow(PeerChannels.WINDOW_BYTES)
            .intercept(new Callers())
            .maxInboundMessageSize(maxMessageBytes)
            .keepAliveTime(20, SECONDS)
            .permitKeepAliveTime(10, SECONDS)
            .build()
            .start();
    heartbeat.start(); // Only now, since the API may call back at once.
  }

  int port() {
    return server.getPort();
  }

  @PreDestroy
  void stop() {
    server.shutdownNow();
  }
}
