package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A port that the allow list opens is relayed byte for byte. */
class RawTcpTest extends EndToEnd {
  private final Box box =
      api.box(
          """
          {"access_control": {"allow_list": ["raw.test:7000", "raw.test:443"]}}
          """);

  @ParameterizedTest
  @ValueSource(ints = {7000, 443})
  void aServerThatSpeaksFirstIsHeard(int port) {
    internet.tcp(
        "raw.test",
        port,
        socket -> socket.write("banner\n").onSuccess(_ -> socket.handler(socket::end)));

    Result result =
        box.python(
            """
            import socket
            s = socket.create_connection(('raw.test', %d), 20); lines = s.makefile()
            print(lines.readline(), end=''); s.sendall(b'echo'); print(lines.read())
            """
                .formatted(port));

    assertThat(result.output()).isEqualTo("banner\necho");
  }

  @Test
  void soIsOneThatSpeaksAndEndsAtOnce() {
    internet.tcp("raw.test", 7000, socket -> socket.end(Buffer.buffer("hello\n")));

    Result result = box.run("for i in {1..200}; do cat </dev/tcp/raw.test/7000; done");

    assertThat(result.output().lines()).hasSize(200).containsOnly("hello");
  }

  @Test
  void anotherProtocolPassesOnPort443WhenTheEntryHasThatPort() {
    internet.tcp("raw.test", 443, socket -> socket.handler(socket::end));

    assertThat(new Wire(box, "raw.test", 443, false).send("SSH-2.0-client\n"))
        .isEqualTo("SSH-2.0-client");
  }

  @Test
  void aClientCannotWaitItsWayPastTheCheckOfItsServerName() {
    Origin origin = internet.https("raw.test");

    Result result =
        box.python(
            """
            import socket, ssl, time
            s = socket.create_connection(('raw.test', 443), 20); time.sleep(0.5)
            ssl._create_unverified_context().wrap_socket(s, server_hostname='denied.test')
            """);

    assertThat(result.stderr()).contains("ALERT_ACCESS_DENIED");
    assertThat(origin.connections()).isZero();
  }

  @Test
  void repliesAfterAHalfCloseArriveWholeAndNoDescriptorIsLeft()
      throws IOException, InterruptedException {
    try (var server =
        new ServerSocket(7000, 50, InetAddress.ofLiteral(internet.address("raw.test")))) {
      Thread.startVirtualThread(() -> answerAfterTheEndOfInput(server));
      long before = sockets();

      Result result =
          box.python(
              """
              import socket
              for i in range(1000):
                  with socket.create_connection(('raw.test', 7000), 20) as s:
                      s.sendall(bytes([i % 256])); s.shutdown(socket.SHUT_WR)
                      assert s.makefile('rb').read() == bytes([i % 256]) * 2**20
              print('whole')
              """);

      assertThat(result.output()).isEqualTo("whole");
      for (int tries = 0; tries < 200 && sockets() > before; tries++) {
        Thread.sleep(100);
      }
      assertThat(sockets()).isLessThanOrEqualTo(before);
    }
  }

  private static void answerAfterTheEndOfInput(ServerSocket server) {
    byte[] reply = new byte[1 << 20];
    try {
      while (true) {
        try (Socket client = server.accept()) {
          Arrays.fill(reply, client.getInputStream().readAllBytes()[0]);
          client.getOutputStream().write(reply);
        }
      }
    } catch (IOException expected) {
      // the test has closed the server
    }
  }

  private static long sockets() {
    return Host.run("find", "/proc/" + stack.pid("proxy-node") + "/fd", "-lname", "socket:*")
        .stdout()
        .lines()
        .count();
  }

  @ParameterizedTest
  @ValueSource(ints = {7000, 443})
  void aClientThatWaitsForABannerLearnsThatNobodyListens(int port) {
    internet.address("raw.test");

    Result result =
        box.python(
            "import socket; socket.create_connection(('raw.test', %d), 20).recv(1)"
                .formatted(port));

    assertThat(result.stderr()).contains("ConnectionResetError");
  }
}
