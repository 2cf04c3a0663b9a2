package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A change is in force when its call returns, on connections that are already open too. */
class LiveChangesTest extends EndToEnd {
  /** {@code change()} returns once the test has made its change. */
  private static final String PRELUDE =
      Scripts.WEBSOCKET
          + """
          import http.client, os, time
          def change():
              open('/tmp/ready', 'w').close()
              while not os.path.exists('/tmp/changed'): time.sleep(0.01)
          def kept(host):
              connection = http.client.HTTPSConnection(host, timeout=20); connection.connect(); connection.auto_open = 0
              return connection
          def get(connection):
              connection.request('GET', '/'); reply = connection.getresponse(); reply.read()
              return reply.status
          def ended(s):
              try: return s.recv(1) == b''
              except (ConnectionError, ssl.SSLError): return True
          """;

  private static final String RULE =
      """
      [{"name": "r", "match_hosts": ["api.test"], "headers": [{"name": "Authorization", "type": "%s", "value": "%s"}]}]
      """;

  private final Origin origin = internet.https("api.test");

  private static String rules(String type, String value) {
    return "{\"rules\": " + RULE.formatted(type, value) + "}";
  }

  private static String during(Box box, Runnable change, String script) {
    var result =
        CompletableFuture.supplyAsync(
            () -> box.python(PRELUDE + script), Thread::startVirtualThread);
    box.run("until [ -e /tmp/ready ]; do sleep 0.01; done", Duration.ofSeconds(20));
    change.run();
    box.run("touch /tmp/changed").output();
    return result.join().output();
  }

  private static String twoRequestsOnOneConnection(Box box, Runnable between) {
    return during(box, between, "c = kept('api.test'); print(get(c)); change(); print(get(c))");
  }

  @Test
  void aRotatedSecretIsOnTheNextRequest() {
    api.putSecret("ROTATED", "old");

    twoRequestsOnOneConnection(
        api.box(rules("workspace_secret", "{ROTATED}")), () -> api.putSecret("ROTATED", "new"));

    assertThat(origin.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly("old", "new");
  }

  @Test
  void aDeletedSecretFailsTheNextRequestUntilItIsBack() {
    api.putSecret("DELETED", "old");
    Box box = api.box(rules("workspace_secret", "{DELETED}"));

    assertThat(
            twoRequestsOnOneConnection(
                box, () -> api.send("DELETE", Api.SECRETS + "/DELETED", "").ok()))
        .isEqualTo("200\n502");
    assertThat(box.run("curl https://api.test").output()).contains("DELETED was deleted");

    api.putSecret("DELETED", "back");
    assertThat(box.status("https://api.test")).isEqualTo(200);
    assertThat(origin.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly("old", "back");
  }

  @Test
  void aPatchedValueIsOnTheNextRequestAndAnEmptyOneIsKept() {
    Box box = api.box(rules("opaque", "old"));

    twoRequestsOnOneConnection(box, () -> box.patch(rules("opaque", "new")).ok());
    box.patch(rules("opaque", "")).ok();
    box.run("curl -f https://api.test").output();

    assertThat(origin.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly("old", "new", "new");
  }

  @Test
  void aBadPatchLeavesTheOldConfigInForceAndOneWithoutAListKeepsIt() {
    internet.https("other.test");
    Box box = api.box("{\"access_control\": {\"allow_list\": [\"api.test\"]}}");

    Api.Reply refused =
        box.patch("{\"access_control\": {\"allow_list\": [\"other.test\", \"api.test:abc\"]}}");
    assertThat(refused.status()).isEqualTo(422);
    assertThat(refused.body()).contains("\"allow_list\",1]");
    assertThat(box.status("https://other.test")).isEqualTo(403);

    box.patch(rules("opaque", "token")).ok();
    assertThat(box.status("https://other.test")).isEqualTo(403);
    box.patch("{\"access_control\": {}}").ok();
    assertThat(box.status("https://other.test")).isEqualTo(200);
  }

  @Test
  void denyingAHostEndsItsConnectionsOfEveryKindAndNoOthers() {
    origin.answer(request -> {
      if (request.path().equals("/ws")) {
        request
            .toWebSocket()
            .onSuccess(socket -> socket.textMessageHandler(socket::writeTextMessage));
      } else {
        request.response().end();
      }
    });
    internet.https("other.test");
    Stream.of("api.test", "other.test")
        .forEach(host -> internet.tcp(host, 7000, socket -> socket.handler(socket::write)));
    String config =
        "{\"rules\": "
            + RULE.formatted("opaque", "real")
            + ", \"access_control\": {\"allow_list\": [%s]}}";
    Box box = api.box(config.formatted("\"*\", \"*:7000\""));

    String outcome =
        during(
            box,
            () -> box.patch(config.formatted("\"other.test\", \"other.test:7000\"")).ok(),
            """
            def ping(s): s.sendall(b'x'); return s.recv(1).decode()
            web, ws, passed = kept('api.test'), websocket('api.test'), kept('other.test')
            raw, other = (socket.create_connection((host, 7000), 20) for host in ('api.test', 'other.test'))
            print(get(web), echo(ws, 'ws'), ping(raw), ping(other), get(passed))
            change()
            print(ended(web.sock), ended(ws), ended(raw), ping(other), get(passed))
            """);

    assertThat(outcome).isEqualTo("200 ws x x 200\nTrue True True x 200");
  }

  @Test
  void aConnectionThatNowNeedsDecryptingIsClosed() {
    Box box = api.box();

    String outcome =
        during(
            box,
            () -> box.patch(rules("opaque", "real")).ok(),
            "c = kept('api.test'); get(c); change(); print(ended(c.sock), get(kept('api.test')))");

    assertThat(outcome).isEqualTo("True 200");
    assertThat(origin.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly(null, "real");
  }

  @Test
  void denyingItsAddressEndsAConnectionToAName() {
    Box box = api.box();
    String config =
        "{\"access_control\": {\"deny_list\": [\"" + internet.address("api.test") + "\"]}}";

    assertThat(
            during(
                box,
                () -> box.patch(config).ok(),
                "c = kept('api.test'); get(c); change(); print(ended(c.sock))"))
        .isEqualTo("True");
  }

  @Test
  void aStreamInFlightCarriesOnThroughAChangeOfItsRule() {
    var stream = new AtomicReference<HttpServerResponse>();
    origin.answer(
        request -> stream.updateAndGet(_ -> request.response().setChunked(true)).write("first "));
    Box box = api.box(rules("opaque", "old"));
    Runnable change =
        () -> {
          box.patch(rules("opaque", "new")).ok();
          stream.get().end("second");
        };

    String body =
        during(
            box,
            change,
            "c = kept('api.test'); c.request('GET', '/'); r = c.getresponse(); change(); print(r.read().decode())");

    assertThat(body).isEqualTo("first second");
  }

  @Test
  void denyingAHostEndsAStreamThatNamedItOnALiteralAddress() {
    internet
        .http("other.test", 80)
        .answer(request -> request.response().setChunked(true).write("x"));
    Box box = api.box();

    String outcome =
        during(
            box,
            () -> box.patch("{\"access_control\": {\"deny_list\": [\"named.test\"]}}").ok(),
            """
            c = http.client.HTTPConnection('%s', timeout=20); c.request('GET', '/', headers={'Host': 'named.test'})
            c.getresponse().read(1); change(); print(ended(c.sock))
            """
                .formatted(internet.address("other.test")));

    assertThat(outcome).isEqualTo("True");
  }

  @Test
  void aReplyThatAChangeCutsDoesNotLookWhole() {
    internet.tcp(
        "other.test",
        80,
        socket -> socket.handler(_ -> socket.write("HTTP/1.1 200 OK\r\n\r\nhalf")));
    Box box = api.box();
    String config =
        "{\"access_control\": {\"deny_list\": [\"" + internet.address("other.test") + "\"]}}";

    String outcome =
        during(
            box,
            () -> box.patch(config).ok(),
            """
            c = http.client.HTTPConnection('other.test', timeout=20); c.request('GET', '/'); r = c.getresponse(); change()
            try: print(r.read())
            except (http.client.IncompleteRead, ConnectionError): print('cut')
            """);

    assertThat(outcome).isEqualTo("cut");
  }
}
