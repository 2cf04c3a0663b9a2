package dev.postern.e2e;

import static dev.postern.e2e.GoogleStandIn.BUCKETS;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cloud rules as they are written, changed, and mixed with the rest of a config. */
class CloudConfigTest extends CloudEndToEnd {
  private static final String SQS = "sqs.us-east-1.amazonaws.com";
  private static final String CALL = signed("sqs") + "-d {} https://" + SQS;
  private static final String KEY_FILE = "GCP_SERVICE_ACCOUNT_JSON";
  private static final String VARIABLES =
      "env | grep -E '^(AWS|GCE|GOOGLE|CLOUDSDK_CORE_PROJECT)' | grep -v CA_BUNDLE || true";

  private final GoogleStandIn google = new GoogleStandIn();
  private final Origin storage = google.api(GoogleStandIn.STORAGE);
  private final Origin sqs = internet.https(SQS);

  private static String pasted(GoogleKey key) {
    return "  "
        + key.file().encodePrettily().replace("\n", "\r\n").replace("\\n", "\\r\\n")
        + " \r\n";
  }

  private static String metadata(Box box, String path) {
    return curl(
            box,
            "-H 'Metadata-Flavor: Google' http://$GCE_METADATA_HOST/computeMetadata/v1/instance/service-accounts/default/"
                + path)
        .ok()
        .body();
  }

  @Test
  void aKeyFileWithCrLfWorksAndFollowsItsWorkspaceSecret() {
    api.putSecret(KEY_FILE, pasted(GoogleKey.FIRST));
    Box box = api.create(Examples.request("gcp-sandbox"));
    curl(box, BUCKETS).ok();

    api.putSecret(KEY_FILE, pasted(GoogleKey.SECOND));
    curl(box, BUCKETS).ok();
    assertThat(metadata(box, "email")).isEqualTo(GoogleKey.SECOND.email());

    api.send("DELETE", Api.SECRETS + "/" + KEY_FILE, "").ok();
    assertRefused(curl(box, BUCKETS), 502, KEY_FILE + " was deleted");
    assertThat(metadata(box, "token")).contains("postern-placeholder");

    box.patch(config(GoogleKey.rule(opaque(pasted(GoogleKey.FIRST)))).encode()).ok();
    curl(box, BUCKETS).ok();
    assertThat(google.grants()).containsExactly(GoogleKey.FIRST, GoogleKey.SECOND, GoogleKey.FIRST);
    assertThat(storage.requests()).hasSize(3);
  }

  static Stream<String> malformedKeyFiles() {
    return Stream.of(
        GoogleKey.FIRST.file().encode().substring(0, 1_500),
        GoogleKey.FIRST.file().put("type", "external_account").encode(),
        GoogleKey.FIRST.file().put("token_uri", "https://other.test/token").encode(),
        GoogleKey.FIRST.file().put("private_key", GoogleKey.FIRST.sample()).encode());
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("malformedKeyFiles")
  void aMalformedKeyFileGets422ThatNamesTheFieldAndNotTheValue(String file) {
    api.putSecret(KEY_FILE, file);

    for (Api.Reply reply :
        List.of(
            create(GoogleKey.rule(opaque(file))),
            api.send("POST", Api.BOXES, Examples.request("gcp-sandbox")))) {
      assertRefused(reply, 422, "service_account_json", "key file");
      assertNoSecretIn(reply.body());
    }
    assertThat(api.boxes()).isEmpty();
  }

  @Test
  void soDoesAnEmptyListOfScopes() {
    JsonObject rule = GoogleKey.FIRST.rule();
    rule.getJsonObject("gcp").put("scopes", JsonArray.of());

    Api.Reply reply = create(rule);

    assertRefused(reply, 422, "scopes");
    assertNoSecretIn(reply.body());
  }

  @Test
  void anAwsKeyFollowsItsWorkspaceSecrets() {
    KEY.store();
    Box box = api.create(Examples.request("aws-sandbox"));
    AwsKey next = AwsKey.random();
    curl(box, CALL).ok();

    new AwsKey(next.id() + "\r\n", " " + next.secret() + "\n").store();
    curl(box, CALL).ok();
    api.send("DELETE", Api.SECRETS + "/AWS_SECRET_ACCESS_KEY", "").ok();

    assertRefused(curl(box, CALL), 502, "AWS_SECRET_ACCESS_KEY was deleted");
    assertThat(sqs.requests()).hasSize(2);
    KEY.verify(SQS, sqs.requests().getFirst());
    next.verify(SQS, sqs.requests().getLast());
  }

  @Test
  void bothRulesComeAndGoWithAPatch() {
    Box box = api.box();
    assertThat(box.run(VARIABLES).output()).isEmpty();

    box.patch(config(KEY.rule(), GoogleKey.FIRST.rule()).encode()).ok();
    box.patch(api.get(box.path()).ok().json().getJsonObject("proxy_config").encode()).ok();
    curl(box, CALL).ok();
    curl(box, BUCKETS).ok();
    assertThat(metadata(box, "email")).isEqualTo(GoogleKey.FIRST.email());
    KEY.verify(SQS, sqs.onlyRequest());
    String before = box.run(VARIABLES).output().replace('\n', ' ');

    box.patch("{}").ok();
    assertThat(box.run(VARIABLES).output()).isEmpty();
    box.run(before + "; curl -f " + CALL).output();
    assertThat(sqs.requests().getLast().header("Authorization")).contains("POSTERNPLACEHOLDERID");
    assertThat(box.status(BUCKETS)).isEqualTo(401);
    assertThat(box.run(before + "; curl -f http://$GCE_METADATA_HOST/").exitCode()).isNotZero();
  }

  @Test
  void bothWorkBesideHeaderRulesCallbacksAndAnAllowList() {
    Origin called = internet.https("api.test");
    internet
        .https("auth.test")
        .answer(request ->
            request.response().end("{\"headers\": {\"Authorization\": \"called back\"}}"));
    var config =
        new JsonObject(
            """
            {"access_control": {"allow_list": ["%1$s", "storage.googleapis.com", "api.test"]},
             "rules": [
               {"name": "own", "match_hosts": ["storage.googleapis.com"], "match_paths": ["/own"],
                "headers": [{"name": "Authorization", "type": "opaque", "value": "Bearer the rule's"}]},
               {"name": "tag", "match_hosts": ["%1$s", "storage.googleapis.com"],
                "headers": [{"name": "X-Amz-Meta-Team", "type": "plaintext", "value": "blue"}]}],
             "callbacks": [{"match_hosts": ["api.test", "*.googleapis.com"], "url": "https://auth.test/", "ttl_seconds": 60}]}
            """
                .formatted(SQS));
    config.getJsonArray("rules").add(KEY.rule()).add(GoogleKey.FIRST.rule());
    Box box = api.box(config.encode());

    curl(box, CALL).ok();
    curl(box, BUCKETS).ok();
    curl(box, "https://storage.googleapis.com/own");
    curl(box, "https://api.test").ok();

    KEY.verify(SQS, sqs.onlyRequest());
    assertThat(List.of(sqs.onlyRequest(), storage.requests().getFirst()))
        .map(r -> r.header("X-Amz-Meta-Team"))
        .containsOnly("blue");
    assertThat(storage.requests().getLast().header("Authorization")).isEqualTo("Bearer the rule's");
    assertThat(called.onlyRequest().header("Authorization")).isEqualTo("called back");
    assertRefused(curl(box, signed("s3") + "https://s3.amazonaws.com"), 403, "allow_list");
    assertRefused(curl(box, "https://iam.googleapis.com"), 403, "allow_list");
    assertRefused(curl(box, GoogleStandIn.TOKEN_URL), 403, "allow_list");
  }

  @Test
  void nothingRealIsInTheBoxTheApisRepliesOrTheDatabase() {
    Box box = box(KEY.rule(SESSION_TOKEN), GoogleKey.FIRST.rule());

    String seen =
        box.run(
                """
                curl -fsSv %s %s >/tmp/calls 2>&1 || exit
                { cat /proc/[0-9]*/{environ,cmdline}; find / -xdev -type f -newer /proc/1 -size -2M -exec cat {} +; cat /tmp/calls; } | tr -cd '[:print:]'
                """
                    .formatted(BUCKETS, "--next -fsSv " + CALL))
            .output();

    assertThat(seen).contains("AWS_ACCESS_KEY_ID=POSTERNPLACEHOLDERID", "storage#buckets");
    assertThat(sqs.onlyRequest().header("Authorization")).contains(KEY.id());
    assertNoSecretIn(seen + metadata(box, "token") + metadata(box, "?recursive=true"));
    assertNoSecretIn(api.get(box.path()).ok().body() + stack.dumpDatabase());
  }

  private static Api.Reply create(JsonObject rule) {
    return api.send("POST", Api.BOXES, JsonObject.of("proxy_config", config(rule)).encode());
  }
}
