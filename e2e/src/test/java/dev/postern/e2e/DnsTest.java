package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the world's DNS learns from a sandbox: the names that it was allowed to connect to. */
class DnsTest extends EndToEnd {
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final DatagramSocket server =
      new DatagramSocket(53, InetAddress.ofLiteral("203.0.113.253"));
  private volatile String answer = internet.address("elsewhere.test");

  DnsTest() throws SocketException {}

  @BeforeEach
  void serve() {
    Thread.startVirtualThread(this::answerQueries);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void onlyAnAllowedConnectionCausesAQuery() {
    internet.http("elsewhere.test", 80);
    Box box = api.box("{\"access_control\": {\"allow_list\": [\"*.allowed.test\"]}}");

    box.run("getent ahosts marker.denied.test marker.allowed.test").output();
    box.python(
            """
            import socket
            for qtype in 1, 16:
                query = b'\\0\\1\\1\\0\\0\\1' + bytes(6) + b'\\6marker\\6denied\\4test\\0' + bytes([0, qtype, 0, 1])
                for kind, length in (socket.SOCK_DGRAM, b''), (socket.SOCK_STREAM, len(query).to_bytes(2)):
                    s = socket.socket(type=kind); s.settimeout(20); s.connect(('203.0.113.253', 53))
                    s.send(length + query); assert s.recv(512)
            """)
        .output();
    assertThat(box.status("https://marker.denied.test")).isEqualTo(403);
    assertThat(box.status("http://marker.denied.test")).isEqualTo(403);
    assertThat(box.status("http://wanted.allowed.test")).isEqualTo(200);

    assertThat(asked).isNotEmpty().allMatch(query -> query.contains("wanted"));
  }

  @Test
  void anAnswerThatTurnsToLoopbackIsNotDialled() throws IOException {
    internet
        .http("elsewhere.test", 80)
        .answer(request -> request.response().putHeader("Connection", "close").end());
    Box box = api.box();
    assertThat(box.status("http://rebound.test")).isEqualTo(200);

    try (var listener =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 80))) {
      listener.configureBlocking(false);
      answer = "127.0.0.1";

      assertThat(box.status("http://rebound.test")).isEqualTo(403);
      assertThat(listener.accept()).isNull();
    }
  }

  @Test
  void aNameThatDoesNotExistGetsA502() {
    assertThat(api.box().run("curl -i https://missing.test").output())
        .contains(" 502", "could not resolve missing.test");
  }

  /** Gives every name but a missing one the same IPv4 address, with a TTL of zero. */
  private void answerQueries() {
    try {
      while (true) {
        var packet = new DatagramPacket(new byte[512], 512);
        server.receive(packet);
        String query = new String(packet.getData(), 0, packet.getLength(), ISO_8859_1);
        asked.add(query);
        int end = query.indexOf('\0', 12) + 5;
        boolean missing = query.contains("missing");
        boolean found = !missing && query.charAt(end - 3) == 1;
        ByteBuffer reply = ByteBuffer.allocate(512).put(packet.getData(), 0, end);
        reply
            .putShort(2, (short) (missing ? 0x8183 : 0x8180))
            .putShort(6, (short) (found ? 1 : 0))
            .putInt(8, 0);
        if (found) {
          reply
              .put(HexFormat.of().parseHex("c00c00010001000000000004"))
              .put(InetAddress.ofLiteral(answer).getAddress());
        }
        server.send(new DatagramPacket(reply.array(), reply.position(), packet.getSocketAddress()));
      }
    } catch (IOException expected) {
      // the test has closed the server
    }
  }
}
