package dev.postern.node.sync;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.command.Commands;
import dev.postern.node.file.FileService;
import dev.postern.node.proxy.EgressService;
import dev.postern.node.snapshot.SnapshotService;
import dev.postern.peer.Callers;
import dev.postern.peer.Drain;
import dev.postern.peer.OwnCertificate;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.EgressGrpc;
import dev.postern.proto.NodeSnapshotsGrpc;
import io.grpc.Server;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetSocketAddress;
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
      OwnCertificate own,
      @ConfigProperty(name = "quarkus.http.host") String host,
      @ConfigProperty(name = "quarkus.http.ssl-port") int port,
      @ConfigProperty(name = "quarkus.grpc.server.max-inbound-message-size") int maxMessageBytes)
      throws IOException {

    var credentials =
        TlsServerCredentials.newBuilder()
            .keyManager(own.keys())
            .trustManager(own.ca().toFile())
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

  /** Commands need the network, so they go first, and the proxy gets the rest of the time. */
  void drain(
      @Observes @Priority(Drain.PRIORITY + 1) ShutdownDelayInitiatedEvent event, Drain drain) {
    server.shutdown();
    drain.await("commands or file calls", 0.5, server::isTerminated);
  }

  @PreDestroy
  void stop() {
    server.shutdownNow();
  }
}
