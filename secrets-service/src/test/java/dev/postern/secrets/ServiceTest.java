package dev.postern.secrets;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.peer.Identities;
import dev.postern.peer.LocalStack;
import dev.postern.peer.OwnCertificate;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.NodeSecretsGrpc;
import io.grpc.Channel;
import io.quarkus.test.common.QuarkusTestResource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Calls the service as its peers do, over mutual TLS. */
@QuarkusTestResource(RealVault.class)
@Timeout(120)
abstract class ServiceTest {
  static final Peer.Node NODE = Identities.node("first");

  private final List<PeerChannels> opened = new ArrayList<>();

  ApiSecretsGrpc.ApiSecretsBlockingStub api;
  NodeSecretsGrpc.NodeSecretsBlockingStub node;

  @BeforeEach
  void connect() throws IOException {
    api = ApiSecretsGrpc.newBlockingStub(as(new Peer.Api()));
    node = NodeSecretsGrpc.newBlockingStub(as(NODE));
  }

  @AfterEach
  void disconnect() {
    opened.forEach(PeerChannels::close);
  }

  Channel as(Peer caller) throws IOException {
    Path tls = LocalStack.identity(caller);
    opened.add(new PeerChannels(new OwnCertificate(() -> tls)));
    return opened.getLast().to(new Peer.Secrets(), LocalStack.address("secrets-service"));
  }

  static void assertRefused(String start, ThrowingCallable call) {
    assertThatThrownBy(call).hasMessageStartingWith(start);
  }
}
