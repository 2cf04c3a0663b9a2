package dev.postern.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies stream both ways, whole, with the credential on them. */
@ParameterizedClass(name = "curl {0} to an origin with h2={1}")
@CsvSource({"--http1.1, false", "--http1.1, true", "--http2, false", "--http2, true"})
class StreamingTest extends EndToEnd {
  private final Origin origin;
  private final Box box = api.boxAuthorizedFor("api.test", "real");
  private final String curl;

  StreamingTest(String version, boolean originHasHttp2) {
    origin = internet.https("api.test", options -> options.setUseAlpn(originHasHttp2));
    curl = "curl -sS " + version;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachEventArrivesBeforeTheNextIsSent(boolean withContentType) {
    var stream = new AtomicReference<HttpServerResponse>();
    origin.answer(request -> {
      switch (request.path()) {
        case "/events" -> {
          stream.set(request.response().setChunked(true));
          if (withContentType) {
            stream.get().putHeader("Content-Type", "text/event-stream");
          }
          stream.get().write("data: 1\n");
        }
        case "/seen/3" -> stream.get().end().onComplete(_ -> request.response().end());
        default -> {
          stream.get().write("data: " + (Integer.parseInt(request.path().substring(6)) + 1) + "\n");
          request.response().end();
        }
      }
    });

    Result seen =
        box.run(
            "%1$s -N https://api.test/events | while read -r _ n; do echo -n $n; %1$s https://api.test/seen/$n; done"
                .formatted(curl));

    assertThat(seen.output()).isEqualTo("123");
  }

  @ParameterizedTest
  @CsvSource({"1048575, data", "1048577, data", "1048575, -", "1048577, -", "50000000, -"})
  @Tag("full")
  void anUploadToASlowReaderArrivesWhole(int size, String source) {
    origin.answer(StreamingTest::hashSlowly);

    Result hashes =
        box.run(
            "head -c %d /dev/urandom >data; sha256sum <data | cut -c-64; %s -H Expect: -T %s https://api.test/up <data"
                .formatted(size, curl, source));

    assertThat(hashes.output().lines().toList())
        .hasSize(2)
        .containsOnly(hashes.output().substring(0, 64));
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo("real");
  }

  @Test
  void aDownloadToASlowReaderArrivesWhole() {
    byte[] body = new byte[30_000_000];
    new Random(1).nextBytes(body);
    origin.answer(request -> request.response().end(Buffer.buffer(body)));

    assertThat(box.run(curl + " https://api.test | (sleep 0.5; sha256sum)").output())
        .startsWith(HexFormat.of().formatHex(sha256().digest(body)));
  }

  @Test
  void aReplyThatIsCutShortDoesNotLookWhole() {
    origin.answer(request ->
        request
            .response()
            .setChunked(true)
            .write("half")
            .onComplete(_ -> request.response().reset()));

    assertThat(box.run(curl + " https://api.test").exitCode())
        .isIn(18, 92); // partial file; stream reset
  }

  @Test
  void theOriginLearnsThatTheClientHasGone() throws InterruptedException {
    var closed = new CountDownLatch(1);
    origin.answer(request ->
        request.response().closeHandler(_ -> closed.countDown()).setChunked(true).write("token"));

    assertThat(box.run(curl + " -N --max-time 1 https://api.test").stdout()).isEqualTo("token");

    assertThat(closed.await(20, SECONDS)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"/continue, 200", "/refuse, 403"})
  void expectIsAnsweredByTheOriginAndTheNextRequestIsFramedRight(String path, int status) {
    origin.answer(request -> {
      if (request.path().equals("/continue")) {
        request.response().writeContinue();
      }
      if (request.path().equals("/refuse")) {
        request.response().setStatusCode(403).end();
      } else {
        request.body().onSuccess(_ -> request.response().end());
      }
    });

    Result statuses =
        box.run(
            """
            head -c 2000000 /dev/zero >data
            %s -w '%%{http_code} ' -H 'Expect: 100-continue' --expect100-timeout 100 -T data https://api.test%s \
              --next -w '%%{http_code}' https://api.test/next
            """
                .formatted(curl, path));

    assertThat(statuses.output()).isEqualTo(status + " 200");
    assertThat(origin.requests()).map(Origin.Request::uri).containsExactly(path, "/next");
  }

  private static void hashSlowly(HttpServerRequest request) {
    MessageDigest hash = sha256();
    request
        .pause()
        .handler(chunk -> hash.update(chunk.getBytes()))
        .endHandler(_ -> request.response().end(HexFormat.of().formatHex(hash.digest())));
    Vertx.currentContext().owner().setTimer(300, _ -> request.resume());
  }

  private static MessageDigest sha256() {
    return Unchecked.get(() -> MessageDigest.getInstance("SHA-256"));
  }
}
