package dev.postern.e2e;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The JavaScript examples of {@code proxy_config}, against hosts that demand their credentials. */
class SdkExamplesTest extends EndToEnd {
  private static final String CALLBACK_HOST = "auth.your-app.example.com";

  @Test
  void eachExampleReachesItsHosts() {
    String key = newSecret();
    String token = newSecret();
    String headers =
        JsonObject.of("headers", JsonObject.of("Authorization", "Bearer " + token)).encode();
    api.putSecret("OPENAI_API_KEY", key);
    internet.tcp("db.example.com", 5432, socket -> socket.end(Buffer.buffer("the database")));
    Map.of("api.openai.com", key, "api.github.com", token)
        .forEach((host, secret) ->
            internet
                .https(host)
                .answer(
                    Demanding.authorization(
                        "Bearer " + secret, request -> request.response().end())));
    internet
        .https(CALLBACK_HOST)
        .answer(
            new Demanding(
                "X-Integrator-Secret",
                List.of("<shared-secret-your-endpoint-verifies>"),
                request -> request.response().end(headers)));

    Clients.javaScript("examples.js", Map.of("TOKEN", token));
  }
}
