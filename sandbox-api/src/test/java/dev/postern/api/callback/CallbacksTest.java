package dev.postern.api.callback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.not;

import dev.postern.api.ApiConfig;
import dev.postern.api.ApiTest;
import dev.postern.api.TestNode;
import dev.postern.peer.LocalStack;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.CallbackRule;
import dev.postern.proto.Header;
import dev.postern.proto.ResolveReply;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class CallbacksTest extends ApiTest {
  private static final String JWKS = "/.well-known/jwks.json";
  private static final String CALLBACK =
      """
      {"callbacks": [{"match_hosts": ["API.test"], "url": " https://auth.test/a?b ", "ttl_seconds": 60,
        "full_request": true, "allow_cleartext": true, "attribution_headers": [], "request_headers": [%s]}]}
      """;
  private static final String OPAQUE = "{\"name\": \"A\", \"type\": \"opaque\", \"value\": \"%s\"}";

  @Test
  void everyFieldReachesTheNodeAndTheOpaqueValueIsKeptButNeverShown() {
    String id = created("\"proxy_config\": " + CALLBACK.formatted(OPAQUE.formatted("marker")));
    patch(id, CALLBACK.formatted(OPAQUE.formatted("")))
        .statusCode(200)
        .body(not(containsString("marker")));

    TestNode.Held held = node.held.get(id);
    String handle = "a https://auth.test/a?b";
    assertThat(held.values().getOpaqueValuesOrThrow(handle).toStringUtf8()).isEqualTo("marker");
    assertThat(held.spec().getRules().getCallbacksList())
        .containsExactly(
            CallbackRule.newBuilder()
                .addMatchHosts("api.test")
                .setUrl("https://auth.test/a?b")
                .addRequestHeaders(Header.newBuilder().setName("A").setOpaqueHandle(handle))
                .setTtlSeconds(60)
                .setFullRequest(true)
                .setAllowCleartext(true)
                .build());
    CallbackIdentity identity = held.spec().getRules().getIdentity();
    assertThat(identity.getSandboxId()).isEqualTo(id);
    assertThat(identity.getTenantId()).isEqualTo(sql("select workspace_id from sandbox"));
    assertThat(RestAssured.get(identity.getIssuer() + JWKS).statusCode()).isEqualTo(200);
  }

  @Test
  void thePublishedKeyVerifiesWhatTheNodeSigns() throws GeneralSecurityException {
    String id = created("\"proxy_config\": " + CALLBACK.formatted(""));
    ResolveReply values = node.held.get(id).values();
    Map<String, String> jwk = RestAssured.get(JWKS).path("keys[0]");
    assertThat(jwk)
        .containsOnlyKeys("kty", "crv", "alg", "use", "kid", "x")
        .containsAllEntriesOf(
            Map.of(
                "kty", "OKP", "crv", "Ed25519", "alg", "EdDSA", "kid", values.getSigningKeyId()));

    var keys = KeyFactory.getInstance("Ed25519");
    var signature = Signature.getInstance("Ed25519");
    signature.initSign(
        keys.generatePrivate(new PKCS8EncodedKeySpec(values.getSigningKey().toByteArray())));
    signature.update(id.getBytes(UTF_8));
    byte[] signed = signature.sign();
    String x509 = "MCowBQYDK2VwAyEA" + jwk.get("x"); // The prefix of RFC 8410, section 10.1.
    signature.initVerify(
        keys.generatePublic(new X509EncodedKeySpec(Base64.getUrlDecoder().decode(x509))));
    signature.update(id.getBytes(UTF_8));
    assertThat(signature.verify(signed)).isTrue();
  }

  @Test
  void aBoxWithoutCallbacksGetsNoSigningKey() {
    store("KEY", "value");
    assertThat(node.held.get(created(WITH_SECRETS)).values().getSigningKey().isEmpty()).isTrue();
  }

  @Test
  void thePublicKeyOutlastsAnOutage() {
    String before = RestAssured.get(JWKS).then().statusCode(200).extract().asString();
    LocalStack.kill("secrets-service");
    try {
      RestAssured.get(JWKS).then().statusCode(200).body(equalTo(before));
    } finally {
      LocalStack.up("secrets-service");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "https://API.test:443/base/, https://api.test",
    "http://api.test:80, http://api.test",
    "http://api.test:443, http://api.test:443",
    "https://[::1]:8443/, https://[::1]:8443"
  })
  void theIssuerIsTheOriginOfThePublicUrl(String url, String origin) {
    assertThat(ApiConfig.originOf(URI.create(url))).isEqualTo(origin);
  }
}
