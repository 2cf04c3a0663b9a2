package dev.postern.node.proxy.google;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.node.proxy.credential.Calls;
import dev.postern.node.proxy.credential.Headers;
import dev.postern.node.proxy.credential.Jwt;
import dev.postern.node.proxy.credential.Lease;
import dev.postern.policy.CallbackUrl;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.policy.ServiceAccount;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jose4j.jws.AlgorithmIdentifiers;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;

/** Trades a service account's signed assertion for an access token (RFC 7523). */
final class TokenGrant implements Calls.Reader<Lease.Grant> {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final CallbackUrl ENDPOINT = CallbackUrl.parse(ServiceAccount.TOKEN_URL);
  private static final int ASSERTION_SECONDS = 3_600;

  /** As Google's own libraries do. */
  private static final int RENEW_EARLY_SECONDS = 225;

  static Future<Lease.Grant> ask(Calls calls, ServiceAccount account, List<String> scopes) {
    String form =
        "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion="
            + assertion(account, scopes);
    return calls.post(
        "Google gave no token for the service account",
        ENDPOINT,
        head -> head.set(CONTENT_TYPE, HttpHeaderValues.APPLICATION_X_WWW_FORM_URLENCODED),
        form.getBytes(US_ASCII),
        new TokenGrant());
  }

  private static String assertion(ServiceAccount account, List<String> scopes) {
    long now = Instant.now().getEpochSecond();
    var claims = new JwtClaims();
    claims.setIssuer(account.email());
    claims.setAudience(ServiceAccount.TOKEN_URL);
    claims.setClaim("scope", String.join(" ", scopes));
    claims.setIssuedAt(NumericDate.fromSeconds(now));
    claims.setExpirationTime(NumericDate.fromSeconds(now + ASSERTION_SECONDS));
    return Jwt.sign(
        claims, AlgorithmIdentifiers.RSA_USING_SHA256, account.keyId(), account.reveal());
  }

  @Override
  public Lease.Grant read(int status, byte[] body) {
    JsonNode reply = parse(body);
    String token = reply.path("access_token").asText("");
    if (status != 200 || token.isBlank()) {
      throw new InvalidInput(describe(status, body));
    }
    long seconds = Math.clamp(reply.path("expires_in").asLong(ASSERTION_SECONDS), 1, 12 * 3_600);
    Secret value = Secret.of("Bearer " + HeaderValue.parse(token).text());
    return new Lease.Grant(
        new Headers(Map.of(HeaderName.parse("Authorization"), value), List.of(value)),
        Duration.ofSeconds(seconds - Math.min(RENEW_EARLY_SECONDS, seconds / 2)));
  }

  /** Only the code: a description could quote the assertion. */
  @Override
  public String describe(int status, byte[] body) {
    String code = parse(body).path("error").asText("");
    return "it answered "
        + status
        + (code.matches("[a-z_]{1,64}")
            ? ", " + code
            : status == 200 ? " with no access_token" : "");
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return JSON.missingNode();
    }
  }
}
