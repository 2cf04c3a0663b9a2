package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The callback example, with an endpoint that checks our calls with LangSmith's own SDK. */
class CallbackExampleTest extends EndToEnd {
  private static final String DEFAULT_SNAPSHOT = "00000000-0000-4000-8000-000000000001";
  private static final String HOST = "auth.your-app.example.com";
  private static final String URL = "https://" + HOST + "/sandbox-credentials";
  private static final String INTEGRATOR_SECRET = "<shared-secret-your-endpoint-verifies>";

  @RegisterExtension final Servers servers = new Servers(world);

  private final String request =
      Examples.request("callback-sandbox").replace("<snapshot-uuid>", DEFAULT_SNAPSHOT);
  private final String token = newSecret();
  private final Origin github = internet.https("api.github.com");
  private Servers.Server endpoint;

  @BeforeEach
  void startTheEndpoint() {
    endpoint =
        servers.node(
            HOST,
            "callback.js",
            Map.of(
                "API_URL", api.endpoint(),
                "CALLBACK_URL", URL,
                "INTEGRATOR_SECRET", INTEGRATOR_SECRET,
                "TOKEN", token));
  }

  @Test
  void eachHostGetsTheHeadersOfOneVerifiedCall() {
    Origin raw = internet.https("raw.githubusercontent.com");
    Box box = api.create(request);

    box.run("curl -f --fail-early https://{api.github.com,raw.githubusercontent.com}/{a,b}")
        .output();

    for (Origin origin : List.of(github, raw)) {
      assertThat(origin.requests())
          .map(r -> r.header("Authorization"))
          .containsExactly("Bearer " + token, "Bearer " + token);
    }
    assertThat(raw.requests().getFirst().header("X-Org-Id")).isEqualTo("raw.githubusercontent.com");
    assertThat(verifiedBodies())
        .allMatch(body -> body.getInteger("port") == 443)
        .allMatch(body -> body.getJsonObject("identity").getString("sandbox_id").equals(box.id()))
        .map(body -> body.getString("host"))
        .containsExactly("api.github.com", "raw.githubusercontent.com");
  }

  @Test
  void withFullRequestEachRequestIsVerifiedWithItsBody() {
    Box box =
        api.create(request.replace("\"ttl_seconds\"", "\"full_request\": true, \"ttl_seconds\""));

    box.run("curl -f --fail-early -d café https://api.github.com/{a,b}").output();

    String sent = Base64.getEncoder().encodeToString("café".getBytes(UTF_8));
    assertThat(verifiedBodies())
        .map(body -> body.getJsonObject("request"))
        .allMatch(seen -> seen.getString("body_base64").equals(sent))
        .map(seen -> seen.getString("url"))
        .containsExactly("https://api.github.com/a", "https://api.github.com/b");
    assertThat(github.requests())
        .hasSize(2)
        .allMatch(r -> r.body().toString().equals("café"))
        .allMatch(r -> r.header("Authorization").equals("Bearer " + token));
  }

  @Test
  void ourSignatureDoesNotFitAChangedBody() {
    api.create(request).run("curl -f https://api.github.com").output();
    JsonObject call = verifiedCalls().getFirst();
    String signature = call.getString("signature");
    String body = call.getString("body");

    assertThat(post(signature, body)).contains(token);
    assertThat(post(signature, body.replace("api.github.com", "other.test")))
        .isEqualTo("body does not match signature");
  }

  private String post(String signature, String body) {
    String curl =
        "curl -H 'X-Integrator-Secret: %s' -H 'X-LangSmith-Signature-JWT: %s' -d '%s' %s"
            .formatted(INTEGRATOR_SECRET, signature, body, URL);
    return api.box().run(curl).output();
  }

  private List<JsonObject> verifiedCalls() {
    return endpoint.printed().lines().map(JsonObject::new).toList();
  }

  private List<JsonObject> verifiedBodies() {
    return verifiedCalls().stream().map(call -> new JsonObject(call.getString("body"))).toList();
  }
}
