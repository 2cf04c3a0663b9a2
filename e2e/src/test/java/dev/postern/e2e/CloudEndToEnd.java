package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Tests of the cloud rules. After each, no log may hold a key, a key's id or a token. */
abstract class CloudEndToEnd extends EndToEnd {
  static final Path SOURCES = Path.of("src/test/clouds").toAbsolutePath();
  static final Path TOOLS = World.TOOLS.resolve("envs/clouds");
  static final Path FULL_TOOLS = World.TOOLS.resolve("envs/clouds-full");
  static final String PYTHON = TOOLS.resolve("bin/python3").toString();
  static final AwsKey KEY = AwsKey.random();
  static final String SESSION_TOKEN = "session/+" + newSecret() + "==";

  static JsonObject opaque(String value) {
    return JsonObject.of("type", "opaque", "value", value);
  }

  static JsonObject rule(String cloud, JsonObject credentials) {
    return JsonObject.of("name", cloud, "type", cloud, cloud, credentials);
  }

  static JsonObject config(JsonObject... rules) {
    return JsonObject.of("rules", new JsonArray(List.of(rules)));
  }

  static Box box(JsonObject... rules) {
    return api.box(config(rules).encode());
  }

  /** The arguments that make curl sign with what the box holds. */
  static String signed(String service) {
    return signed("$AWS_REGION", service);
  }

  static String signed(String region, String service) {
    return "--aws-sigv4 aws:amz:%s:%s -u $AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY "
        .formatted(region, service);
  }

  static Api.Reply curl(Box box, String arguments) {
    String printed = box.run("curl -sS -w '%{http_code}' " + arguments).output();
    int cut = printed.length() - 3;
    return new Api.Reply(Integer.parseInt(printed.substring(cut)), printed.substring(0, cut));
  }

  static void assertRefused(Api.Reply reply, int status, String... words) {
    assertThat(reply.status()).as(reply.body()).isEqualTo(status);
    assertThat(reply.body()).contains(words);
  }

  /** Runs a script with the clouds' Python libraries. */
  static Result python(Box box, String script) {
    return box.run(PYTHON + " - <<'END_OF_SCRIPT'\n" + script + "\nEND_OF_SCRIPT");
  }

  static void assertNoSecretIn(String text) {
    assertThat(text)
        .doesNotContain(KEY.id(), KEY.secret(), SESSION_TOKEN, GoogleStandIn.TOKEN_PREFIX)
        .doesNotContain(GoogleKey.FIRST.id(), GoogleKey.FIRST.sample());
  }

  @AfterEach
  void noLogHoldsASecret() {
    assertNoSecretIn(stack.logs());
  }
}
