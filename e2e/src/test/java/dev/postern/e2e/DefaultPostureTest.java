package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With no {@code access_control}: the web is open, and nothing else is. */
class DefaultPostureTest extends EndToEnd {
  private static final String ISSUER = "curl -fsv https://%s 2>&1 | grep issuer:";

  @Test
  void tlsIsDecryptedOnlyForAHostWithARule() {
    Stream.of("a.api.test", "pinned.api.test", "other.test").forEach(internet::https);
    Box box =
        api.box(
            """
            {"no_proxy": ["pinned.api.test"], "rules": [{"name": "r", "match_hosts": ["*.api.test"],
              "headers": [{"name": "A", "type": "plaintext", "value": "b"}]}]}
            """);

    assertThat(box.run(ISSUER.formatted("a.api.test")).output()).contains("Postern");
    assertThat(box.run(ISSUER.formatted("pinned.api.test")).output()).contains("Test CA");
    assertThat(box.run(ISSUER.formatted("other.test")).output()).contains("Test CA");
  }

  @Test
  void plainHttpWorksByNameAndByAddress() {
    Origin origin = internet.http("other.test", 80);

    assertThat(api.box().run("curl -f other.test " + internet.address("other.test")).output())
        .isEqualTo("okok");
    assertThat(origin.requests()).hasSize(2);
  }

  @Test
  void aBoxNamedAfterAHostStillReachesIt() {
    internet.https("other.test");

    assertThat(api.create("{\"name\": \"other.test\"}").status("https://other.test"))
        .isEqualTo(200);
  }

  @Test
  void everyOtherPortIsResetAndNeverDialled() {
    var dialled = new AtomicInteger();
    internet.tcp("other.test", 5432, _ -> dialled.incrementAndGet());
    Box box = api.box();

    Result result =
        box.python("import socket; socket.create_connection(('other.test', 5432), 20).recv(1)");

    assertThat(result.stderr()).contains("ConnectionResetError");
    assertThat(dialled).hasValue(0);
    assertThat(box.events("").getFirst().getString("reason")).isEqualTo("port_closed");
  }

  @Test
  void anotherProtocolOnAWebPortIsRefused() {
    var dialled = new AtomicInteger();
    internet.tcp("other.test", 443, _ -> dialled.incrementAndGet());

    assertThat(new Wire(api.box(), "other.test", 443, false).send("SSH-2.0-client\n"))
        .startsWith("HTTP/1.1 400")
        .contains("\"other.test:443\"");
    assertThat(dialled).hasValue(0);
  }

  @Test
  void aNameThatTurnsIntoLoopbackIsNotDialled() throws IOException {
    internet.https("turncoat.test");
    Box box = api.box();
    assertThat(box.status("https://turncoat.test")).isEqualTo(200);

    try (var listener =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 443))) {
      listener.configureBlocking(false);
      internet.point("turncoat.test", "127.0.0.1");

      for (String host : List.of("turncoat.test", "host.postern.internal")) {
        assertThat(box.run("curl -i https://" + host).output())
            .contains(
                " 403",
                "proxy-status: postern; error=destination_ip_prohibited",
                "POSTERN_PRIVATE_CIDRS");
      }
      assertThat(listener.accept()).isNull();
    }
  }

  @Test
  void aSyntheticAddressThatWasNeverHandedOutLeadsNowhere() {
    Origin origin = internet.http("other.test", 80);
    String address = api.box().run("getent hosts other.test | cut -d' ' -f1").output();

    assertThat(address).startsWith("198.18.");
    assertThat(api.box().status(address + " -H 'Host: other.test'")).isZero();
    assertThat(origin.connections()).isZero();
  }

  @Test
  void aHostThatIsDownGetsA502ThatSaysSo() {
    internet.address("down.test");

    assertThat(api.box().run("curl -i https://down.test").output())
        .contains(" 502", "could not connect to down.test:443");
  }

  @Test
  void dnsIsAnsweredOverUdpAndTcpWhateverServerIsAsked() {
    Result answers =
        api.box()
            .python(
                """
                import socket, struct
                def ask(kind, server, qtype):
                    query = struct.pack('>6H', 7, 256, 1, 0, 0, 0) + b'\\6MaRkEr\\4test\\0' + struct.pack('>2H', qtype, 1)
                    s = socket.socket(type=kind); s.settimeout(20); s.connect((server, 53))
                    tcp = kind == socket.SOCK_STREAM
                    if not tcp: s.send(b'not DNS')
                    s.send(struct.pack('>H', len(query)) * tcp + query)
                    reply = s.recv(512)[2 * tcp:]
                    assert reply[:2] == query[:2] and reply[12:len(query)] == query[12:] and reply[3] & 15 == 0
                    return socket.inet_ntoa(reply[-4:]) if reply[7] else 'none'
                for kind in socket.SOCK_DGRAM, socket.SOCK_STREAM:
                    for server in '198.18.0.1', '203.0.113.253':
                        assert ask(kind, server, 1) == socket.gethostbyname('marker.test')
                        print(ask(kind, server, 16), ask(kind, server, 28))
                """);

    assertThat(answers.output().lines()).hasSize(4).containsOnly("none none");
  }

  @Test
  void brokenTlsEndsThatConnectionAlone() {
    Origin origin = internet.https("other.test");
    Box box = api.box();

    assertThat(
            new Wire(box, "other.test", 443, false)
                .send("\u0016\u0003\u0001\0\u0005\u0002\0\0\u0001x"))
        .isIn("", "[reset]");

    assertThat(box.status("https://other.test")).isEqualTo(200);
    assertThat(origin.connections()).isOne();
  }
}
