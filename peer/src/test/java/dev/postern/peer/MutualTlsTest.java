package dev.postern.peer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.ControlGrpc;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@QuarkusTest
@QuarkusTestResource(ServerIdentity.class)
class MutualTlsTest {
  private static final Peer API = new Peer.Api();
  private static final String NODE = Identities.node("a").certifiedName();

  @TestHTTPResource(tls = true)
  URI server;

  private final Identities ca = ServerIdentity.ca();
  private final List<PeerChannels> opened = new ArrayList<>();
  private final List<Server> servers = new ArrayList<>();

  @AfterEach
  void close() {
    opened.forEach(PeerChannels::close);
    servers.forEach(Server::shutdownNow);
  }

  @Test
  void eachOfManyConcurrentCallsKnowsItsOwnCaller() throws Exception {
    List<Channel> nodes = List.of(dial(ca.issue(node(0)), API), dial(ca.issue(node(1)), API));
    List<String> ids = List.of(Identities.node("n0").id(), Identities.node("n1").id());
    List<Callable<String>> calls =
        IntStream.range(0, 1000)
            .<Callable<String>>mapToObj(i -> () -> WhoAmI.ask(nodes.get(i % 2)))
            .toList();
    try (var threads = Executors.newFixedThreadPool(16)) {
      var answers = threads.invokeAll(calls, 1, MINUTES);
      for (int i = 0; i < answers.size(); i++) {
        assertThat(answers.get(i).get()).isEqualTo(ids.get(i % 2));
      }
    }
  }

  @Test
  void anAnswerThatComesAfterItsCallerGaveUpBreaksNoOtherCall() throws IOException {
    Channel channel = dial(ca.issue(NODE), API);
    WhoAmI.ask(channel);
    var stub = ControlGrpc.newBlockingStub(channel);

    assertThatThrownBy(() -> WhoAmI.dawdle(stub.withDeadlineAfter(100, MILLISECONDS), 300))
        .hasMessageStartingWith("DEADLINE_EXCEEDED");

    assertThatCode(() -> WhoAmI.dawdle(stub, 600)).doesNotThrowAnyException();
  }

  @Test
  void aPeerOfTheWrongKindIsRefused() throws IOException {
    assertRefused(dial(ca.issue(new Peer.Secrets().certifiedName()), API), "PERMISSION_DENIED");
  }

  @Test
  void aCertificateThatNamesNoPeerOrTwoIsRefused() throws IOException {
    assertRefused(dial(ca.issue("stranger.test"), API), "UNAUTHENTICATED");
    assertRefused(dial(ca.issue(NODE, API.certifiedName()), API), "UNAUTHENTICATED");
  }

  @Test
  void aNodesNameOnAnotherKeyIsRefusedAsCallerAndAsServer() throws IOException {
    var victim = new Peer.Node("0".repeat(32));
    Path forged = ca.issue(victim.certifiedName());
    assertRefused(dial(forged, API), "UNAUTHENTICATED");

    assertRefused(dialServerWith(forged, victim), "UNAVAILABLE");
    assertRefused(dialServerWith(ca.issue(NODE), Identities.node("a")), "UNIMPLEMENTED");
  }

  @Test
  void aCertificateFromAnotherCaIsRefused(@TempDir Path dir) throws IOException {
    Path tls = Identities.newCa(dir).issue(NODE);
    Files.copy(ca.caCertificate(), tls.resolve("ca.crt"), StandardCopyOption.REPLACE_EXISTING);
    assertRefused(dial(tls, API), "UNAVAILABLE");
  }

  @Test
  void aCallerWithNoCertificateIsRefused() throws IOException {
    var anonymous = TlsChannelCredentials.newBuilder().trustManager(ca.caCertificate().toFile());
    ManagedChannel channel =
        NettyChannelBuilder.forAddress("127.0.0.1", server.getPort(), anonymous.build())
            .overrideAuthority(API.certifiedName())
            .proxyDetector(_ -> null)
            .build();
    assertRefused(channel, "UNAVAILABLE");
    channel.shutdownNow();
  }

  @Test
  void aServerThatIsNotThePeerAskedForIsNotTrusted() throws IOException {
    assertRefused(dial(ca.issue(NODE), new Peer.Secrets()), "UNAVAILABLE");
  }

  private static String node(int number) {
    return Identities.node("n" + number).certifiedName();
  }

  private Channel dial(Path tls, Peer expected) throws IOException {
    opened.add(new PeerChannels(new OwnCertificate(() -> tls)));
    return opened.getLast().to(expected, "127.0.0.1:" + server.getPort());
  }

  private Channel dialServerWith(Path tls, Peer expected) throws IOException {
    var identity =
        TlsServerCredentials.create(
            tls.resolve("tls.crt").toFile(), tls.resolve("tls.key").toFile());
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    servers.add(NettyServerBuilder.forAddress(address, identity).build().start());
    Path own = ca.issue(API.certifiedName());
    opened.add(new PeerChannels(new OwnCertificate(() -> own)));
    return opened.getLast().to(expected, "127.0.0.1:" + servers.getLast().getPort());
  }

  private static void assertRefused(Channel channel, String code) {
    assertThatThrownBy(() -> WhoAmI.ask(channel)).hasMessageStartingWith(code);
  }
}
