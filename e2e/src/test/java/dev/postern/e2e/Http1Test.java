package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.util.HashSet;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Framing, on both sides of a decrypted HTTP/1.1 connection. */
class Http1Test extends EndToEnd {
  private static final String LAST = "GET /last HTTP/1.1\nHost: api.test\nConnection: close\n\n";

  private final Origin origin = internet.https("api.test", options -> options.setUseAlpn(false));
  private final Box box = api.boxAuthorizedFor("api.test", "real");
  private final Wire wire = Wire.https(box, "api.test");

  @Test
  void pipelinedRequestsAreAnsweredInOrder() {
    origin.answer(request ->
        request
            .body()
            .onSuccess(
                body -> request.response().setChunked(true).end("<" + request.uri() + body + ">")));

    String replies =
        wire.send(
            "POST /a HTTP/1.1\nHost: api.test\nContent-Length: 2\n\nhi"
                + "HEAD /b HTTP/1.1\nHost: api.test\n\n"
                + "POST /c HTTP/1.1\nHost: api.test\nTransfer-Encoding: chunked\n\n2\nho\n0\n\n"
                + LAST);

    assertThat(replies)
        .containsSubsequence("200 OK", "</ahi>", "200 OK", "200 OK", "</cho>", "200 OK", "</last>")
        .doesNotContain("</b>");
    assertThat(origin.requests())
        .hasSize(4)
        .allMatch(request -> "real".equals(request.header("Authorization")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1\n\n",
        "GET / HTTP/1.1\nHost: api.test\nHost: other.test\n\n",
        "GET / HTTP/1.1\nHost: denied.test\0.api.test\n\n",
        "GET / HTTP/1.1\nHost: api.test\nAuthorization : own\n\n",
        "GET x HTTP/1.1\nHost: api.test\n\n",
        "POST / HTTP/1.1\nHost: api.test\nContent-Length: 1\nContent-Length: 2\n\nab",
        "POST / HTTP/1.1\nHost: api.test\nContent-Length: -1\n\n",
        "POST / HTTP/1.1\nHost: api.test\nTransfer-Encoding: gzip, chunked\n\n0\n\n",
        "POST / HTTP/1.1\nHost: api.test\nTransfer-Encoding: identity\n\n",
        "POST / HTTP/1.0\nHost: api.test\nTransfer-Encoding: chunked\n\n0\n\n"
      })
  void aRequestThatCouldBeReadTwoWaysGoesNowhere(String request) {
    assertThat(wire.send(request + LAST)).startsWith("HTTP/1.1 400").containsOnlyOnce("HTTP/1.1 ");
    assertThat(origin.connections()).isZero();
  }

  @Test
  void aHeadHasAStatedLimit() {
    Result reply =
        box.python(
            """
            import http.client
            connection = http.client.HTTPSConnection('api.test')
            connection.request('GET', '/', headers={'X-Big': 'x' * 131073})
            reply = connection.getresponse()
            print(reply.status, reply.read())
            """);

    assertThat(reply.output()).startsWith("431").contains("131072 bytes");
  }

  @Test
  void aTrailerCannotStandInForTheCredential() {
    var received = new AtomicReference<>("");
    internet.tcp(
        "raw.test",
        80,
        socket ->
            socket.handler(bytes -> {
              if (received
                  .updateAndGet(text -> text + bytes.toString(ISO_8859_1))
                  .endsWith("kept\r\n\r\n")) {
                socket.end(Buffer.buffer("HTTP/1.1 200 OK\r\n\r\nuntil close"));
              }
            }));
    Box clear =
        api.box(
            """
            {"rules": [{"name": "r", "match_hosts": ["raw.test"], "allow_cleartext": true,
              "headers": [{"name": "X-Key", "type": "opaque", "value": "real"}]}]}
            """);

    String reply =
        Wire.http(clear, "raw.test")
            .send(
                "POST /\u00e9 HTTP/1.1\nHost: raw.test\nUpgrade: h2c\nConnection: close, upgrade\nTransfer-Encoding: chunked\n\n0\nx-key: own\nX-Sum: kept\n\n");

    assertThat(received.get())
        .startsWith("POST /\u00e9 HTTP/1.1")
        .contains("X-Key: real")
        .doesNotContain("own", "h2c");
    assertThat(reply).contains("chunked", "until close").endsWith("\r\n0");
  }

  @Test
  void anHttp10ClientGetsAReplyThatItCanRead() {
    origin.answer(request -> request.response().setChunked(true).end("whole"));

    assertThat(wire.send("GET / HTTP/1.0\n\n")).endsWith("\r\n\r\nwhole").doesNotContain("chunked");
    assertThat(origin.onlyRequest().header("Host")).isEqualTo("api.test");
  }

  @Test
  void aClientThatHalfClosesStillGetsItsReply() {
    internet.http("other.test", 80);

    Result reply =
        box.python(
            """
            import socket
            s = socket.create_connection(('other.test', 80), 20)
            s.sendall(b'GET / HTTP/1.1\\r\\nHost: other.test\\r\\n\\r\\n'); s.shutdown(socket.SHUT_WR)
            print(s.makefile().read())
            """);

    assertThat(reply.output()).startsWith("HTTP/1.1 200").endsWith("ok");
  }

  @Test
  void onlyARequestThatIsSafeToRepeatIsSentAgainWhenAKeptConnectionDies() {
    var seen = new HashSet<Object>();
    origin.answer(request -> {
      if (seen.add(request.connection())) {
        request.response().end();
      } else {
        request.connection().close();
      }
    });

    assertThat(box.status("https://api.test")).isEqualTo(200);
    assertThat(box.status("https://api.test")).isEqualTo(200);
    assertThat(box.run("curl -s https://api.test --next https://api.test/once -d x").output())
        .contains("ended the connection");
    assertThat(origin.requests()).filteredOn(request -> request.uri().equals("/once")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"POST, plain data, 1", "GET, plain data, 2", "POST, POST /notes HTTP/1.1, 2"})
  void aConnectionIsNotReusedAfterABodyThatTheOriginMayTakeForARequest(
      String method, String body, int connections) {
    box.run(
            "curl -f -X %s -d '%s' https://api.test; curl -f https://api.test"
                .formatted(method, body))
        .output();

    assertThat(origin.connections()).isEqualTo(connections);
  }
}
