package dev.postern.node.sync;

import static dev.postern.peer.Identities.shell;

import dev.postern.node.sandbox.TestNode;
import dev.postern.peer.Identities;
import dev.postern.peer.Peer;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.FetchReply;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** An API that wants every sandbox running, and takes heartbeats once {@link #UP} exists. */
public class FakeApi extends ControlGrpc.ControlImplBase
    implements QuarkusTestResourceLifecycleManager {
  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final Path DIR = TARGET.resolve("node");

  static final Path UP = DIR.resolve("api-is-up");
  static final Identities CA = new Identities(DIR.resolve("ca/ca.crt"), DIR.resolve("ca/ca.key"));
  static final String IDLES_IN_TWO_SECONDS = "00000000-0000-4000-8000-000000000002";
  static final Peer NODE = Identities.node("test");

  private Server server;

  @Override
  public Map<String, String> start() {
    shell(TARGET, "rm -rf node; mkdir node");
    shell(DIR, "../../../deploy/bootstrap/certify ca api " + new Peer.Api().certifiedName());
    Path tls = DIR.resolve("api");
    try {
      server =
          NettyServerBuilder.forAddress(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                  TlsServerCredentials.create(
                      tls.resolve("tls.crt").toFile(), tls.resolve("tls.key").toFile()))
              .addService(this)
              .build()
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String address = "127.0.0.1:" + server.getPort();
    return Map.of(
        "postern.tls.dir",
        CA.issue(NODE.certifiedName()).toString(),
        "postern.api.address",
        address,
        "postern.secrets.address",
        address,
        "postern.own-ports",
        Integer.toString(server.getPort()),
        "postern.node.address",
        "unused:1",
        "postern.node.state-dir",
        DIR.resolve("state").toString(),
        "postern.node.default-snapshot",
        TestNode.SNAPSHOT.toString(),
        "quarkus.http.ssl-port",
        "0",
        "quarkus.management.test-port",
        "0");
  }

  @Override
  public void stop() {
    server.shutdownNow();
    shell(TARGET, "../../deploy/bin/postern-node --stop node/state && rm -rf node");
  }

  @Override
  public void fetch(FetchRequest request, StreamObserver<FetchReply> node) {
    var spec = TestNode.spec().setId(request.getSandboxIds(0));
    spec.getLimitsBuilder().setIdleSeconds(spec.getId().equals(IDLES_IN_TWO_SECONDS) ? 2 : 0);
    node.onNext(FetchReply.newBuilder().addSandboxes(spec).build());
    node.onCompleted();
  }

  @Override
  public void heartbeat(HeartbeatRequest request, StreamObserver<HeartbeatReply> node) {
    if (Files.exists(UP)) {
      node.onNext(HeartbeatReply.getDefaultInstance());
      node.onCompleted();
    } else {
      node.onError(Status.FAILED_PRECONDITION.asRuntimeException());
    }
  }
}
