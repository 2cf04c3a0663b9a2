package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** WebSockets get the credential on their handshake, and their frames cross both ways. */
class WebSocketTest extends EndToEnd {
  private final Origin origin =
      internet
          .https("api.test")
          .answer(request ->
              request
                  .toWebSocket()
                  .onSuccess(socket ->
                      socket.textMessageHandler(text -> {
                        if (text.equals("bye")) {
                          socket.writeTextMessage("last").onSuccess(_ -> socket.close());
                        } else {
                          socket.writeTextMessage(text + "!");
                        }
                      })));
  private final Box box = api.boxAuthorizedFor("api.test", "real");

  @Test
  void overHttp1ToAnOriginThatAlsoOffersHttp2() {
    Result result =
        box.python(
            Scripts.WEBSOCKET
                + """
                s = websocket('api.test')
                print(echo(s, 'one'), echo(s, 'two'), echo(s, 'bye'))
                s.sendall(bytes([0x88, 0x80, 0, 0, 0, 0]))
                while s.recv(100): pass
                """);

    assertThat(result.output()).isEqualTo("one! two! last");
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo("real");
  }

  @Test
  void overHttp2WithAMessageSentBeforeTheReply() {
    Result result =
        box.python(
            Scripts.HTTP_2
                + """
                h2 = H2('api.test')
                h2.headers(1, False, ':method=CONNECT', ':protocol=websocket', ':scheme=https', ':authority=api.test', ':path=/ws', 'sec-websocket-version=13')
                h2.send(0, 0, 1, message('one'))
                assert h2.read(1, 3)[1][0] == 0x88, 'not :status 200'
                print(h2.read(0)[1][2:].decode())
                """);

    assertThat(result.output()).isEqualTo("one!");
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo("real");
  }

  @Test
  void aHandshakeThatTheOriginRefusesOpensNoTunnel() {
    origin.answer(request -> request.response().setStatusCode(403).end());

    String replies =
        Wire.https(box, "api.test")
            .send(
                "GET /ws HTTP/1.1\nHost: api.test\nConnection: Upgrade\nUpgrade: websocket\n\nGET / HTTP/1.1\nHost: other.test\n\n");

    assertThat(replies).containsSubsequence("HTTP/1.1 403", "HTTP/1.1 421");
    assertThat(origin.requests()).hasSize(1);
  }
}
