package dev.postern.e2e;

import static dev.postern.e2e.GoogleStandIn.BUCKETS;
import static dev.postern.e2e.GoogleStandIn.bearer;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a {@code gcp} rule gets its token, and which requests it gives it to. */
class GoogleTokenTest extends CloudEndToEnd {
  private final GoogleStandIn google = new GoogleStandIn();
  private final Origin storage = google.api(GoogleStandIn.STORAGE);
  private final Box box = box(GoogleKey.FIRST.rule());

  private List<String> tokensSeen() {
    return storage.requests().stream().map(request -> request.header("Authorization")).toList();
  }

  @Test
  void concurrentRequestsShareOneToken() {
    google.endpoint.answer(request -> {
      google.grant(request.pause());
      Vertx.currentContext().owner().setTimer(500, _ -> request.resume());
    });

    box.run("curl -fsSZ '" + BUCKETS + "?n=[1-20]'").output();

    assertThat(tokensSeen()).hasSize(20).containsOnly(bearer(1));
    assertThat(google.endpoint.requests()).hasSize(1);
  }

  @Test
  void aTokenIsRenewedBeforeItExpiresAndAfterA401() {
    google.tokensLast(2);
    curl(box, BUCKETS).ok();
    google.tokensLast(3_599);
    box.run("sleep 1.1; curl -f " + BUCKETS).output();
    storage.answer(request -> request.response().setStatusCode(401).end());
    box.run("curl '" + BUCKETS + "?n=[1-2]'").output();

    assertThat(tokensSeen()).containsExactly(bearer(1), bearer(2), bearer(2), bearer(3));
  }

  @Test
  void aRequestWithACredentialOfItsOwnGoesOnAsItCame() {
    box.run(
            "curl -H 'Authorization: Bearer own' %1$s; curl %1$s?key=k; curl -H 'X-Goog-Api-Key: k' %1$s"
                .formatted(BUCKETS))
        .output();

    assertThat(tokensSeen()).containsExactly("Bearer own", null, null);
    assertThat(google.grants()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.a.run.app", "sts.googleapis.com"})
  void aCustomersHostOrATokenServiceGetsOnlyThePlaceholder(String host) {
    Origin origin = internet.https(host);

    curl(box, "-H 'Authorization: Bearer postern-placeholder' https://" + host).ok();

    assertThat(origin.onlyRequest().header("Authorization"))
        .isEqualTo("Bearer postern-placeholder");
  }

  @Test
  void plainHttpIsRefused() {
    Origin plain = internet.http(GoogleStandIn.STORAGE, 80);

    assertRefused(curl(box, BUCKETS.replace("https", "http")), 403, "only over https");

    assertThat(plain.connections() + storage.connections()).isZero();
  }

  @Test
  void aKeyThatGoogleDoesNotKnowGets502WithItsCodeAndNoRetry() {
    var deleted = new GoogleKey("deleted", GoogleKey.FIRST.email(), GoogleKey.FIRST.pair());

    assertRefused(curl(box(deleted.rule()), BUCKETS), 502, "invalid_grant");

    assertThat(google.endpoint.requests()).hasSize(1);
    assertThat(storage.connections()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"503, temporarily_unavailable, 4", "400, invalid_scope, 1", "200, no_token, 1"})
  void aFailingEndpointGets502AndItsFailureIsNotKept(int status, String code, int calls) {
    google.endpoint.answer(request ->
        GoogleStandIn.reply(
            request,
            status,
            JsonObject.of("error", code, "error_description", GoogleKey.FIRST.id())));

    Api.Reply reply = curl(box, BUCKETS);

    assertRefused(reply, 502, code);
    assertNoSecretIn(reply.body());
    assertThat(google.endpoint.requests()).hasSize(calls);
    assertThat(storage.connections()).isZero();
    google.endpoint.answer(google::grant);
    curl(box, BUCKETS).ok();
  }

  @Test
  void aPassing503IsRetried() {
    google.endpoint.answer(request -> {
      if (google.endpoint.requests().size() < 3) {
        request.response().setStatusCode(503).end();
      } else {
        google.grant(request);
      }
    });

    curl(box, BUCKETS).ok();

    assertThat(google.endpoint.requests()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEndpointWithACertificateForAnotherNameOrAnExpiredOneIsSentNothing(boolean expired) {
    internet.closeServers();
    TestCa.Identity bad =
        expired
            ? internet.ca().issueExpired(GoogleStandIn.TOKEN_HOST)
            : internet.ca().issue("other.test");
    Origin impostor =
        internet.https(
            GoogleStandIn.TOKEN_HOST, options -> options.setKeyCertOptions(bad.options()));
    Origin upstream = internet.https(GoogleStandIn.STORAGE);

    assertRefused(curl(box, BUCKETS), 502, "certificate");

    assertThat(impostor.requests()).isEmpty();
    assertThat(upstream.connections()).isZero();
  }

  @Test
  void anEchoedTokenIsMasked() {
    storage.answer(request -> {
      String token = request.getHeader("Authorization");
      request.response().setStatusCode(403).putHeader("X-Seen", token).end("no: " + token);
    });

    Api.Reply reply = curl(box, "-i " + BUCKETS);

    assertRefused(reply, 403, "no: ", "****");
    assertNoSecretIn(reply.body());
  }
}
