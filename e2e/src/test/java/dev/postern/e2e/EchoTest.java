package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that echoes a credential does not show it to the sandbox. */
class EchoTest extends EndToEnd {
  private final String secret = newSecret();
  private final String stars = "*".repeat(secret.length());
  private final Box box = api.boxAuthorizedFor("api.test", "Bearer " + secret);

  @ParameterizedTest
  @ValueSource(strings = {"--http1.1", "--http2"})
  void inAHeaderASplitBodyOrATrailer(String version) {
    internet
        .https("api.test")
        .answer(request -> {
          String echo = request.getHeader("Authorization");
          var reply =
              request
                  .response()
                  .setStatusCode(401)
                  .setChunked(true)
                  .putHeader("X-Echo", echo)
                  .putTrailer("X-Late", echo);
          reply
              .write("bad key " + echo.substring(0, 20))
              .onComplete(_ -> reply.end(echo.substring(20) + "."));
        });

    String seen = box.run("curl -D- -H 'TE: trailers' https://api.test " + version).output();

    assertThat(seen)
        .containsIgnoringCase("x-echo: Bearer " + stars)
        .contains("bad key Bearer " + stars + ".")
        .containsIgnoringCase("x-late: Bearer " + stars);
  }

  @Test
  void compressedItIsMaskedInAnErrorAndEndsASuccess() {
    internet
        .https("api.test", options -> options.setCompressionSupported(true))
        .answer(request ->
            request
                .response()
                .setStatusCode(request.path().equals("/error") ? 401 : 200)
                .end(
                    request.path().equals("/clean")
                        ? "clean"
                        : request.getHeader("Authorization")));

    assertThat(box.run("curl -i --compressed https://api.test/clean").output())
        .contains("content-encoding: gzip")
        .endsWith("clean");
    assertThat(box.run("curl --compressed https://api.test/error").output())
        .isEqualTo("Bearer " + stars);
    Result cut = box.run("curl --compressed https://api.test/success");
    assertThat(cut.exitCode()).isNotZero();
    assertThat(cut.stdout()).isEmpty();
    assertThat(box.events("decision=deny").getFirst().getString("message"))
        .contains("it holds a credential");
    assertThat(stack.logs()).doesNotContain(secret);
  }

  @Test
  void aValueThatWasJustReplacedIsStillMaskedInAReplyUnderWay() {
    var asked = new CompletableFuture<HttpServerRequest>();
    internet.https("api.test").answer(asked::complete);
    var seen = CompletableFuture.supplyAsync(() -> box.run("curl https://api.test").output());
    HttpServerRequest request = asked.orTimeout(1, MINUTES).join();

    box.patch("{\"rules\": []}").ok();
    request.response().end(request.getHeader("Authorization"));

    assertThat(seen.join()).isEqualTo("Bearer " + stars);
  }

  @Test
  void inAWebSocketMessage() {
    internet
        .https("api.test")
        .answer(request ->
            request
                .toWebSocket()
                .onSuccess(socket ->
                    socket.textMessageHandler(text ->
                        socket.writeTextMessage(text + request.getHeader("Authorization")))));

    assertThat(
            box.python(Scripts.WEBSOCKET + "print(echo(websocket('api.test'), 'key: '))").output())
        .isEqualTo("key: Bearer " + stars);
  }

  @Test
  void thePasswordOfABasicLoginButNotItsUserOrAPlaintextHeader() {
    internet.https("git.test").answer(EchoTest::decodeLogin);
    String login = Base64.getEncoder().encodeToString(("x-access-token:" + secret).getBytes(UTF_8));
    box.patch(
            """
            {"rules": [{"name": "r", "match_hosts": ["git.test"], "headers": [
              {"name": "Authorization", "type": "opaque", "value": "Basic %s"}, {"name": "X-Version", "type": "plaintext", "value": "2023-06-01"}]}]}
            """
                .formatted(login))
        .ok();

    assertThat(box.run("curl https://git.test").output())
        .isEqualTo("x-access-token, " + stars + ", 2023-06-01");
  }

  @Test
  void aBodyOnItsWayOutIsNeverChanged() {
    Origin origin = internet.https("api.test");

    String sent =
        box.run("env | tee /env; curl -so /dev/null --data-binary @/env https://api.test").stdout();

    assertThat(origin.onlyRequest().body().toString()).isEqualTo(sent);
  }

  private static void decodeLogin(HttpServerRequest request) {
    String login =
        new String(
            Base64.getDecoder().decode(request.getHeader("Authorization").substring(6)), UTF_8);
    request.response().end(login.replace(":", ", ") + ", " + request.getHeader("X-Version"));
  }
}
