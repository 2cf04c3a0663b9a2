package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to HTTP/2, and to moving between versions. */
class Http2Test extends EndToEnd {
  private final Box box = api.boxAuthorizedFor("api.test", "real");

  @ParameterizedTest
  @CsvSource({"1.1, HTTP_1_1", "1.1, HTTP_2", "2, HTTP_1_1", "2, HTTP_2"})
  void eachHopPicksItsOwnVersionAndTrailersSurvive(String client, HttpVersion server) {
    Origin origin =
        internet
            .https("api.test", options -> options.setAlpnVersions(List.of(server)))
            .answer(request ->
                request
                    .response()
                    .setChunked(true)
                    .putHeader("Set-Cookie", List.<String>of("a=1", "b=2"))
                    .putTrailer("x-sum", "42")
                    .end("body"));

    String reply =
        box.run(
                "curl -D- --http"
                    + client
                    + " https://api.test -H 'TE: trailers' -H 'Cookie: a=1; b=2'")
            .output();

    assertThat(reply)
        .startsWith("HTTP/" + client + " 200")
        .contains("ookie: a=1", "ookie: b=2", "body", "x-sum: 42");
    assertThat(origin.onlyRequest().version()).isEqualTo(server);
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo("real");
    assertThat(origin.onlyRequest().header("Cookie")).isEqualTo("a=1; b=2");
  }

  @Test
  void cleartextHttp2StaysHttp2AndIsStillJudged() {
    Origin origin = internet.http("other.test", 80);

    assertThat(box.status("--http2-prior-knowledge http://other.test")).isEqualTo(200);
    assertThat(box.status("--http2-prior-knowledge http://other.test -H 'Host: api.test'"))
        .isEqualTo(421);
    assertThat(origin.onlyRequest().version()).isEqualTo(HttpVersion.HTTP_2);
  }

  @Test
  void moreStreamsThanTheOriginTakesGetMoreConnections() {
    Origin origin =
        internet.https(
            "api.test",
            options -> options.setInitialSettings(new Http2Settings().setMaxConcurrentStreams(10)));
    var waiting = new CopyOnWriteArrayList<HttpServerResponse>();
    origin.answer(request -> {
      waiting.add(request.response());
      if (waiting.size() == 30) {
        waiting.forEach(reply -> reply.end("."));
      }
    });

    assertThat(box.run("curl -fsZ 'https://api.test/[1-30]'").output()).isEqualTo(".".repeat(30));
    assertThat(origin.connections()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"7, HTTP_2", "13, HTTP_1_1"}) // REFUSED_STREAM, HTTP_1_1_REQUIRED
  void aPostThatTheOriginDidNotProcessIsSentAgain(long error, HttpVersion second) {
    Origin origin = internet.https("api.test");
    origin.answer(request -> {
      if (origin.requests().size() == 1) {
        request.response().reset(error);
      } else {
        request.body().onSuccess(request.response()::end);
      }
    });

    assertThat(box.run("curl -f https://api.test -d payload").output()).isEqualTo("payload");
    assertThat(origin.requests())
        .map(Origin.Request::version)
        .containsExactly(HttpVersion.HTTP_2, second);
  }

  @Test
  void anOriginThatGoesAwayAfterEachRequestLosesNone() {
    Origin origin =
        internet
            .https("api.test")
            .answer(request ->
                request
                    .body()
                    .onSuccess(body -> {
                      request.response().end(body);
                      request.connection().shutdown();
                    }));

    assertThat(box.run("curl -fs 'https://api.test/[1-20]' -d .").output())
        .isEqualTo(".".repeat(20));
    assertThat(origin.requests()).hasSize(20);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "':method=GET', ':path=/', ':authority=api.test', 'host=other.test'",
        "':method=GET', ':path=/', ':authority=other.test', 'host=api.test'",
        "':method=GET', ':path=/ HTTP/1.1\\r\\nHost: other.test\\r\\nX: ', ':authority=api.test'",
        "':method=GET /x', ':path=/', ':authority=api.test'",
        "':method=GET', ':path=https://other.test/', ':authority=api.test'",
        "':method=GET', ':path=/', ':authority=api.test', 'x=a\\r\\nHost: other.test'",
        "':method=POST', ':path=/', ':authority=api.test', 'transfer-encoding=chunked'",
        "':method=POST', ':path=/', ':authority=api.test', 'content-length=5'",
        "':method=CONNECT', ':protocol=tunnel', ':path=/', ':authority=api.test'"
      })
  void aRequestThatWouldChangeOnItsWayToHttp1GoesNowhere(String fields) {
    Origin origin = internet.https("api.test", options -> options.setUseAlpn(false));

    Result result =
        box.python(
            Scripts.HTTP_2
                + """
                h2 = H2('api.test')
                h2.headers(1, True, ':scheme=https', %s)
                kind, data = h2.read(1, 3, 7)
                assert (kind, data[0]) != (1, 0x88), ':status 200'
                """
                    .formatted(fields));

    assertThat(result.output()).isEmpty();
    assertThat(origin.requests()).isEmpty();
  }

  @Test
  void theLimitOnStreamsHoldsForAClientThatNeverAcknowledgesIt() {
    internet.https("api.test").answer(_ -> {});

    Result result =
        box.python(
            Scripts.HTTP_2
                + """
                h2 = H2('api.test')
                for stream in range(257):
                    h2.headers(2 * stream + 1, True, ':scheme=https', ':method=GET', ':path=/', ':authority=api.test')
                print(int.from_bytes(h2.read(3)[1]))
                """);

    assertThat(result.output()).as("REFUSED_STREAM").isEqualTo("7");
  }

  @ParameterizedTest
  @CsvSource({"1.1, 16M, HTTP_2", "1.1, 17M, HTTP_1_1", "2, 17M, HTTP_2"})
  void aLargeUploadInHttp1GetsAConnectionOfItsOwn(String client, String size, HttpVersion used) {
    Origin origin =
        internet
            .https("api.test")
            .answer(request -> request.end().onSuccess(_ -> request.response().end()));

    box.run(
            "truncate -s %s /tmp/f; curl -f --http%s -T /tmp/f https://api.test"
                .formatted(size, client))
        .output();

    assertThat(origin.onlyRequest().version()).isEqualTo(used);
  }

  @Test
  void interimRepliesThatAClientDoesNotReadHoldTheOriginBack() {
    var written = new AtomicInteger();
    internet
        .https("api.test", options -> options.setUseAlpn(false))
        .answer(request -> hintForEver(request.response(), written));

    box.python(
            Scripts.HTTP_2
                + """
                import time
                h2 = H2('api.test')
                h2.headers(1, True, ':scheme=https', ':method=GET', ':path=/', ':authority=api.test')
                time.sleep(4)
                """)
        .output();

    assertThat(written.get()).as("hints of 32 KiB: what the sockets hold").isBetween(1, 1_500);
  }

  private static void hintForEver(HttpServerResponse reply, AtomicInteger written) {
    Context loop = Vertx.currentContext();
    reply
        .writeEarlyHints(MultiMap.caseInsensitiveMultiMap().add("link", "~".repeat(32 << 10)))
        .onSuccess(_ -> {
          written.incrementAndGet();
          loop.runOnContext(_ -> hintForEver(reply, written));
        });
  }

  @Test
  void aWebSocketHandshakeCannotPromiseTheOriginABody() {
    Origin origin = internet.https("api.test", options -> options.setUseAlpn(false));

    Result result =
        box.python(
            Scripts.HTTP_2
                + """
                h2 = H2('api.test')
                h2.headers(1, False, ':scheme=https', ':method=CONNECT', ':protocol=websocket', ':path=/', ':authority=api.test', 'content-length=50')
                print(h2.read(1, 3)[0])
                """);

    assertThat(result.output()).as("RST_STREAM").isEqualTo("3");
    assertThat(origin.requests()).isEmpty();
  }
}
