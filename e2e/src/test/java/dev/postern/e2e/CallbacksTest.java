package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Headers that the user's own service supplies. */
class CallbacksTest extends EndToEnd {
  private final Origin origin = internet.https("a.api.test");
  private final Origin endpoint = internet.https("auth.test");
  private final List<JsonObject> calls = new CopyOnWriteArrayList<>();

  /** The allow list leaves the endpoint out: it is for the proxy to call, not the sandbox. */
  private static Box box(String url, boolean fullRequest) {
    return api.box(
        """
        {"access_control": {"allow_list": ["*.api.test"]},
         "rules": [{"name": "r", "match_hosts": ["ruled.api.test"], "match_paths": ["/x"], "headers": [{"name": "A", "type": "plaintext", "value": "b"}]}],
         "callbacks": [{"match_hosts": ["*.api.test"], "url": "%s", "ttl_seconds": 60, "full_request": %b,
           "request_headers": [{"name": "X-Shared", "type": "opaque", "value": "between us"}]}]}
        """
            .formatted(url, fullRequest));
  }

  private static Box box() {
    return box("https://auth.test/mint?v=1", false);
  }

  private void onCall(Consumer<HttpServerResponse> answer) {
    endpoint.answer(request ->
        request
            .body()
            .onSuccess(body -> {
              calls.add(body.toJsonObject());
              answer.accept(request.response());
            }));
  }

  private void mint(HttpServerResponse reply) {
    reply.end(
        JsonObject.of(
                "headers", JsonObject.of("Authorization", "token " + calls.size(), "X-Org", "o"))
            .encode());
  }

  private List<String> tokensSeen() {
    return origin.requests().stream().map(request -> request.header("Authorization")).toList();
  }

  @Test
  void theAnswerIsInjectedAndCachedForEachSandboxAndHost() {
    onCall(this::mint);
    Origin second = internet.https("b.api.test");
    Origin ruled = internet.https("ruled.api.test");
    Box box = box();

    box.run(
            "curl -f -H 'authorization: own' https://a.api.test http://a.api.test https://b.api.test https://ruled.api.test")
        .output();
    box().run("curl -f https://a.api.test").output();

    assertThat(tokensSeen()).containsExactly("token 1", "token 1", "token 3");
    assertThat(second.onlyRequest().header("X-Org")).isEqualTo("o");
    assertThat(ruled.onlyRequest().header("Authorization")).isEqualTo("own");
    assertThat(calls.getFirst().getMap())
        .containsOnlyKeys("host", "port", "identity")
        .containsEntry("host", "a.api.test")
        .containsEntry("port", 443);
    assertThat(calls.getFirst().getJsonObject("identity").getString("sandbox_id"))
        .isEqualTo(box.id());
    Origin.Request call = endpoint.requests().getFirst();
    assertThat(
            List.of(
                call.method(), call.uri(), call.header("X-Shared"), call.header("Content-Type")))
        .containsExactly("POST", "/mint?v=1", "between us", "application/json");
    assertThat(box.status("https://auth.test")).isEqualTo(403);
  }

  @Test
  void concurrentMissesShareOneCall() {
    onCall(reply -> Vertx.currentContext().owner().setTimer(500, _ -> mint(reply)));

    box().run("curl -fsZ 'https://a.api.test/[1-20]'").output();

    assertThat(tokensSeen()).hasSize(20).containsOnly("token 1");
    assertThat(calls).hasSize(1);
  }

  @Test
  void aPassingFailureIsRetried() {
    onCall(reply -> {
      switch (calls.size()) {
        case 1 -> reply.setStatusCode(503).end();
        case 2 -> reply.setStatusCode(429).end();
        case 3 -> reply.reset();
        default -> mint(reply);
      }
    });

    box().run("curl -f https://a.api.test").output();

    assertThat(tokensSeen()).containsExactly("token 4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          403 | {"headers": {"A": "s3cret"}}
          302 | {"headers": {"A": "s3cret"}}
          200 | s3cret
          200 | {"token": "s3cret"}
          200 | {"headers": {"A": "s3cret", "B": 1}}
          200 | {"headers": {"A": "s3cret", "Host": "other.test"}}
          200 | {"headers": {"A": "s3cret\\r\\nB: c"}}
          """)
  void aBadAnswerFailsClosedAndIsNeitherRetriedNorCached(int status, String body) {
    onCall(reply ->
        reply.setStatusCode(status).putHeader("Location", "https://a.api.test/").end(body));
    Box box = box();

    assertFailsClosed(box);
    assertThat(calls).hasSize(1);

    onCall(this::mint);
    assertThat(box.status("https://a.api.test")).isEqualTo(200);
  }

  @Test
  @Tag("full")
  void anEndpointThatHangsOrFloodsFailsClosed() {
    Box box = box();
    onCall(reply -> reply.setChunked(true).write("{"));
    assertThat(assertFailsClosed(box)).contains("no answer in 10 s");

    onCall(reply -> reply.end(" ".repeat(10_000_000)));
    assertThat(assertFailsClosed(box)).contains("131072 bytes");
  }

  @Test
  void anEndpointWithABadCertificateOrAPrivateAddressIsSentNothing() {
    Origin misnamed =
        internet.https(
            "misnamed.test",
            options -> options.setKeyCertOptions(internet.ca().issue("auth.test").options()));

    assertThat(assertFailsClosed(box("https://misnamed.test/", false))).contains("certificate");
    assertThat(assertFailsClosed(box("http://127.0.0.1:" + stack.port("rest"), false)))
        .contains("POSTERN_PRIVATE_CIDRS");
    assertThat(misnamed.requests()).isEmpty();
  }

  @Test
  void a401DropsTheCachedAnswerButNotAgainAtOnce() {
    onCall(this::mint);
    origin.answer(request -> request.response().setStatusCode(401).end());

    box().run("curl 'https://a.api.test/[1-3]'").output();

    assertThat(tokensSeen()).containsExactly("token 1", "token 2", "token 2");
  }

  @ParameterizedTest
  @CsvSource({
    "--http1.1, 0",
    "--http1.1, 1048576",
    "--http1.1, 3000000",
    "--http2, 5",
    "--http2, 1048577"
  })
  void aFullRequestCallbackIsShownEachRequestWhichStillArrivesWhole(String version, int size) {
    onCall(this::mint);

    box("https://auth.test/", true)
        .run(
            "head -c %d /dev/zero >data; curl -f %s 'https://a.api.test/a%%2Fb?n=[1-2]' -H 'X-Own: 1' -H 'Expect: 100-continue' --data-binary @data"
                .formatted(size, version))
        .output();

    assertThat(tokensSeen()).containsExactly("token 1", "token 2");
    assertThat(origin.requests()).allMatch(request -> request.body().length() == size);
    JsonObject shown = calls.getLast().getJsonObject("request");
    assertThat(shown.getMap())
        .containsAllEntriesOf(
            Map.of(
                "method",
                "POST",
                "url",
                "https://a.api.test/a%2Fb?n=2",
                "scheme",
                "https",
                "host",
                "a.api.test",
                "path",
                "/a%2Fb",
                "query",
                "n=2",
                "body_truncated",
                size > 1 << 20));
    assertThat(shown.getJsonObject("headers").getJsonArray("x-own")).containsExactly("1");
    assertThat(Base64.getDecoder().decode(shown.getString("body_base64")))
        .hasSize(Math.min(size, 1 << 20));
  }

  private String assertFailsClosed(Box box) {
    String reply = box.run("curl -i https://a.api.test").output();
    assertThat(reply).contains(" 502", "callback resolution failed").doesNotContain("s3cret");
    assertThat(origin.connections()).isZero();
    assertThat(stack.logs()).doesNotContain("s3cret", "between us");
    return reply;
  }
}
