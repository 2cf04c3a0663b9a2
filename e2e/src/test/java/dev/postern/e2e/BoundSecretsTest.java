package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whoever may create boxes can't point a bound secret at a server of their own. */
class BoundSecretsTest extends CloudEndToEnd {
  private final String key = "BOUND_" + System.nanoTime();
  private final String value = newSecret();

  @Test
  void aConfigThatWouldSendItElsewhereIsRejectedAndChangesNothing() {
    Origin origin = internet.https("eu.api.test");
    put(value, " *.API.test ").ok();
    Box box = box(rule("eu.api.test"));

    assertRefused(
        create(rule("eu.api.test"), rule("evil.test")),
        422,
        key + " is bound to other hosts",
        "evil.test");
    assertRefused(box.patch(config(rule("api.test")).encode()), 422, key);

    box.run("curl https://eu.api.test").output();
    assertThat(origin.onlyRequest().header("X-Key")).isEqualTo(value);
  }

  @Test
  void aBoxThatAlreadySendsItElsewhereGets502UntilItsConfigOrTheBindingChanges() {
    Origin origin = internet.https("evil.test");
    api.putSecret(key, value);
    Box box = box(rule("evil.test"));

    put(null, "api.test").ok();

    assertRefused(curl(box, "https://evil.test"), 502, key + " is bound to other hosts");
    assertThat(box.explain("GET", "https://evil.test").getString("reason"))
        .isEqualTo("secret_unavailable");
    assertThat(origin.requests()).isEmpty();

    put(value, "evil.test").ok();
    curl(box, "https://evil.test").ok();
  }

  @Test
  void boxesThatShareOneReadOfItKeepTheirOwnValuesAndRefusals() {
    Origin good = internet.https("api.test");
    Origin evil = internet.https("evil.test");
    api.putSecret(key, value);
    List<Box> boxes =
        Stream.of("first", "second")
            .map(own -> JsonObject.of("name", "X-Own", "type", "opaque", "value", own))
            .map(own ->
                rule("api.test").put("headers", List.of(reference().put("name", "X-Key"), own)))
            .map(rule -> box(rule))
            .toList();
    Box elsewhere = box(rule("evil.test"));

    String next = newSecret();
    put(next, "api.test").ok();

    boxes.forEach(box -> curl(box, "https://api.test").ok());
    assertThat(good.requests())
        .map(request -> request.header("X-Key") + " " + request.header("X-Own"))
        .containsExactly(next + " first", next + " second");
    assertRefused(curl(elsewhere, "https://evil.test"), 502, key + " is bound to other hosts");
    assertThat(evil.requests()).isEmpty();
  }

  @Test
  void wideningNeedsTheValueAndAWriteWithoutHostsKeepsThem() {
    put(value, "*.api.test").ok();

    assertRefused(put(null, "*.api.test", "evil.test"), 422, "value", "more hosts");
    assertRefused(put(null), 422, "more hosts");
    assertRefused(put(null, "api.test:443"), 422, "host_pattern", "every port");
    put(null, "eu.api.test").ok();
    api.putSecret(key, newSecret());

    assertThat(api.get("/api/v2/workspaces/current/secrets?include_configs=true").body())
        .contains(
            "{\"key\":\""
                + key
                + "\",\"configs\":[{\"host_pattern\":\"eu.api.test\",\"source\":\"CUSTOM\"}]}");
    assertThat(put(value).ok().json().getJsonArray("configs")).isEmpty();
  }

  @Test
  void writesThatRaceLoseNeitherAValueNorABinding() {
    api.putSecret(key, value);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 10; i++) {
        threads.execute(() -> api.putSecret(key, newSecret()));
      }
      put(null, "api.test").ok();
    }

    assertRefused(create(rule("evil.test")), 422, "is bound");
  }

  @Test
  void anAwsKeyIsForItsRuleAloneSinceAnyoneCanRunAHostThere() {
    put(value, "*.amazonaws.com").ok();
    JsonObject aws =
        rule(
            "aws",
            JsonObject.of("access_key_id", opaque(KEY.id()), "secret_access_key", reference()));

    create(aws).ok();
    assertRefused(
        create(aws.copy().put("also_sign_hosts", List.of("evil.test"))), 422, "evil.test");
    assertRefused(create(rule("ec2-192-0-2-1.compute-1.amazonaws.com")), 422, "is bound");
    assertRefused(create(rule("*.amazonaws.com")), 422, "is bound");

    put(value, "api.test").ok();
    assertRefused(create(aws), 422, "an aws rule");
  }

  @Test
  void soIsAGoogleKeyFile() {
    put(GoogleKey.FIRST.file().encode(), "*.googleapis.com").ok();

    create(GoogleKey.rule(reference())).ok();
    assertRefused(create(rule("bucket.storage.googleapis.com")), 422, "is bound");
  }

  private Api.Reply put(String newValue, String... hosts) {
    List<JsonObject> configs =
        Stream.of(hosts).map(host -> JsonObject.of("host_pattern", host)).toList();
    return api.send(
        "PUT",
        Api.SECRETS + "/" + key,
        JsonObject.of("value", newValue, "configs", configs).encode());
  }

  private JsonObject reference() {
    return JsonObject.of("type", "workspace_secret", "value", "{" + key + "}");
  }

  private JsonObject rule(String host) {
    return JsonObject.of(
        "name",
        host,
        "match_hosts",
        List.of(host),
        "headers",
        List.of(reference().put("name", "X-Key")));
  }

  private static Api.Reply create(JsonObject... rules) {
    return api.send("POST", Api.BOXES, JsonObject.of("proxy_config", config(rules)).encode());
  }
}
