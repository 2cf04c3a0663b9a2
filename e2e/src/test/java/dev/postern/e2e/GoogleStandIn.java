package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A token endpoint that verifies each assertion, and APIs that demand the last token it gave. */
final class GoogleStandIn {
  static final String TOKEN_HOST = "oauth2.googleapis.com";
  static final String TOKEN_URL = "https://" + TOKEN_HOST + "/token";
  static final String TOKEN_PREFIX = "ya29." + EndToEnd.newSecret();
  static final String STORAGE = "storage.googleapis.com";
  static final String BUCKETS = "https://" + STORAGE + "/storage/v1/b";

  final Origin endpoint;
  private final List<GoogleKey> grants = new CopyOnWriteArrayList<>();
  private volatile int lifeSeconds = 3_599;

  GoogleStandIn() {
    endpoint = EndToEnd.internet.https(TOKEN_HOST).answer(this::grant);
  }

  /** The {@code Authorization} for a grant, counted from 1. */
  static String bearer(int grant) {
    return "Bearer " + TOKEN_PREFIX + grant;
  }

  /** The key that got each token. */
  List<GoogleKey> grants() {
    return List.copyOf(grants);
  }

  void tokensLast(int seconds) {
    lifeSeconds = seconds;
  }

  /** It answers every call with a list of one bucket, "reports". */
  Origin api(String host) {
    return EndToEnd.internet
        .https(host)
        .answer(request ->
            request
                .body()
                .onSuccess(_ -> {
                  if (request
                      .headers()
                      .getAll("Authorization")
                      .equals(List.of(bearer(grants.size())))) {
                    var bucket =
                        JsonObject.of("kind", "storage#bucket", "id", "reports", "name", "reports");
                    reply(
                        request,
                        200,
                        JsonObject.of("kind", "storage#buckets", "items", JsonArray.of(bucket)));
                  } else {
                    reply(request, 401, JsonObject.of("error", JsonObject.of("code", 401)));
                  }
                }));
  }

  void grant(HttpServerRequest request) {
    request
        .setExpectMultipart(true)
        .endHandler(_ -> {
          Optional<GoogleKey> key =
              Stream.of(GoogleKey.FIRST, GoogleKey.SECOND)
                  .filter(each -> proves(request, each))
                  .findAny();
          if (key.isEmpty()) {
            reply(request, 400, JsonObject.of("error", "invalid_grant"));
            return;
          }
          grants.add(key.get());
          reply(
              request,
              200,
              JsonObject.of(
                  "access_token",
                  TOKEN_PREFIX + grants.size(),
                  "expires_in",
                  lifeSeconds,
                  "token_type",
                  "Bearer"));
        });
  }

  static void reply(HttpServerRequest request, int status, JsonObject body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/json")
        .end(body.encode());
  }

  private static boolean proves(HttpServerRequest request, GoogleKey key) {
    String[] parts = request.getFormAttribute("assertion").split("\\.", -1);
    JsonObject header = decode(parts[0]);
    JsonObject claims = decode(parts[1]);
    long issued = claims.getLong("iat");
    long life = claims.getLong("exp") - issued;
    return request.path().equals("/token")
        && "urn:ietf:params:oauth:grant-type:jwt-bearer"
            .equals(request.getFormAttribute("grant_type"))
        && "RS256".equals(header.getString("alg"))
        && key.id().equals(header.getString("kid"))
        && key.email().equals(claims.getString("iss"))
        && TOKEN_URL.equals(claims.getString("aud"))
        && GoogleKey.SCOPE.equals(claims.getString("scope"))
        && Math.abs(Instant.now().getEpochSecond() - issued) < 60
        && life > 0
        && life <= 3_600
        && key.signed(parts[0] + "." + parts[1], Base64.getUrlDecoder().decode(parts[2]));
  }

  private static JsonObject decode(String part) {
    return new JsonObject(new String(Base64.getUrlDecoder().decode(part), UTF_8));
  }
}
