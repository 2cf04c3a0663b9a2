package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.Outcome.bash;
import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
  }

  @Test
  void allTcpReachesTheProxyWithItsDestination() {
    assertThat(run(box, "cat </dev/tcp/203.0.113.7/443")).isEqualTo("203.0.113.7:443 first");
    assertThat(run(box, "cat </dev/tcp/198.18.0.1/53")).isEqualTo("198.18.0.1:53 first");
    assertThat(run(box, "cat </dev/tcp/2001:db8::7/22")).isEqualTo("[2001:db8::7]:22 first");
  }

  @Test
  void itsLoopbackAndHostNameAreItsOwn() {
    serve();

    for (String host : List.of("localhost", "127.0.0.1", "[::1]", "box", "$(hostname)")) {
      assertThat(run(box, "curl -sf http://" + host + "/hostname")).isEqualTo("box");
    }
    assertThat(Outcome.of(box, bash("cat </dev/tcp/127.0.0.1/1")).stderr()).contains("refused");
    assertThat(run(box, "cat </dev/tcp/203.0.113.7/80")).isEqualTo("203.0.113.7:80 first");
  }

  @Test
  void getaddrinfoFindsThatItHasIpv4() {
    assertThat(run(box, "getent ahostsv4 203.0.113.7")).contains("STREAM");
  }

  @Test
  void dnsToAnyResolverIsAnsweredByTheProxy() {
    String ask = "exec 3<>/dev/udp/%s/53; echo query >&3; timeout 30 head -c 5 <&3";

    assertThat(run(box, ask.formatted("$(cut -d' ' -f2 /etc/resolv.conf)"))).isEqualTo("query");
    assertThat(run(box, ask.formatted("203.0.113.53"))).isEqualTo("query");
  }

  @Test
  void otherDatagramsFailAsTheyAreSent() {
    String ping =
        "python3 -c 'from socket import *; socket(AF_INET, SOCK_DGRAM, IPPROTO_ICMP)"
            + ".sendto(bytes([8] + [0] * 7), (\"203.0.113.7\", 0))'";

    assertThat(Outcome.of(box, bash(ping)).stderr()).contains("PermissionError");
    for (String target : List.of("203.0.113.7/443", "2001:db8::7/443")) {
      assertThat(Outcome.of(box, bash("echo >/dev/udp/" + target)).stderr())
          .contains("not permitted");
    }
    run(box, "echo >/dev/udp/127.0.0.1/443");
  }

  @Test
  void withTheNodeDownConnectionsAreRefusedAndNotLedToItsOwnServer() throws IOException {
    serve();
    node.crash();

    assertThat(Outcome.of(box, bash(": </dev/tcp/203.0.113.7/80")).stderr()).contains("refused");
  }

  private void serve() {
    run(
        box,
        "python3 -m http.server -b :: -d /etc 80 & until curl -s localhost; do sleep .1; done");
  }
}
