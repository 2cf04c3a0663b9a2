package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import dev.postern.api.ApiTest;
import dev.postern.api.TestNode;
import dev.postern.proto.Limits;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class BoxesTest extends ApiTest {
  @ParameterizedTest
  @ValueSource(strings = {"/v2/sandboxes/boxes", "/api/v2/sandboxes/boxes"})
  void aBoxIsCreatedReadListedAndDeletedUnderEitherBase(String boxes) {
    Map<String, Object> box =
        api().body("{\"name\": \"one\"}").post(boxes).then().statusCode(201).extract().path("");
    assertThat(box).containsEntry("name", "one").containsEntry("status", "ready");
    assertThat(node.held).containsOnlyKeys((String) box.get("id"));

    api().get(boxes + "/one").then().body("", equalTo(box));
    api().get(boxes + "/" + box.get("id")).then().body("", equalTo(box));
    api()
        .get(boxes)
        .then()
        .body("items", contains(box))
        .body("sandboxes", contains(box))
        .body("next_cursor", nullValue())
        .body("offset", equalTo(0));

    api().delete(boxes + "/one").then().statusCode(204);
    assertError(api().get(boxes + "/one").then(), 404, "no sandbox \"one\"");
    assertError(api().delete(boxes + "/one").then(), 404, "no sandbox \"one\"");
    assertNothingIsLeft();
  }

  @Test
  void secretsReachTheNodeAndNeitherRepliesNorTheDatabase() {
    store("KEY", "workspace-marker").statusCode(200);
    String id = created(WITH_SECRETS);

    TestNode.Held held = node.held.get(id);
    String handle = held.spec().getRules().getHeaderRules(0).getHeaders(1).getOpaqueHandle();
    assertThat(node.secret(id, "KEY")).isEqualTo("workspace-marker");
    assertThat(held.values().getOpaqueValuesOrThrow(handle).toStringUtf8())
        .isEqualTo("opaque-marker");
    assertThat(held.spec().toString()).doesNotContain("marker");
    assertThat(sql("select sandbox::text from sandbox")).contains("{KEY}").doesNotContain("marker");
    api()
        .get(BOXES + "/" + id)
        .then()
        .body("proxy_config.rules[0].headers[0].value", equalTo("Bearer {KEY}"))
        .body(
            "proxy_config.rules[0].headers[1]",
            equalTo(Map.of("name", "X-Token", "type", "opaque", "is_set", true)));

    assertThat(boundSandboxes()).contains(id);
    api().delete(BOXES + "/" + id).then().statusCode(204);
    assertThat(boundSandboxes()).doesNotContain(id);
  }

  @Test
  void theConfigThatIsReturnedCanBeSentBack() {
    store("KEY", "value");
    String first =
        created(
            """
            "proxy_config": {"description": "d", "no_proxy": ["localhost", "127.0.0.1"], "rules": [
              {"name": "r", "match_hosts": ["*.api.test"], "match_paths": ["/repos/*"],
               "match_methods": ["GET"], "match_headers": ["a: b"], "match_scheme": "https",
               "match_port": 8443, "allow_cleartext": true, "env_vars": {"myVar": "x"}, "headers": [
                {"name": "A", "type": "workspace_secret", "value": "{KEY}"},
                {"name": "B", "type": "plaintext", "value": "b"}]}]}
            """);
    Object config = api().get(BOXES + "/" + first).path("proxy_config");
    var second = api().body(Map.of("proxy_config", config)).post(BOXES).then().statusCode(201);
    second
        .body("proxy_config", equalTo(config))
        .body("proxy_config.rules[0].env_vars.myVar", equalTo("x"));
    assertThat(
            node.held
                .get(second.extract().<String>path("id"))
                .spec()
                .getRules()
                .getHeaderRulesList())
        .isEqualTo(node.held.get(first).spec().getRules().getHeaderRulesList());
  }

  @Test
  void sizesAndLabelsAreKeptAndUnknownKeysIgnored() {
    String id =
        created(
            """
            "vcpus": 4, "cpu_millicores": 1500, "labels": {"team": "a"}, "open_swe_extra": 1,
            "idle_ttl_seconds": 0, "volumes": [], "snapshot_name": "system/default:latest"
            """);
    assertThat(node.held.get(id).spec().getLimits())
        .isEqualTo(
            Limits.newBuilder()
                .setCpuMillicores(1500)
                .setMemBytes(6L << 30)
                .setFsCapacityBytes(16L << 30)
                .build());
    api().get(BOXES + "/" + id).then().body("labels.team", equalTo("a")).body("vcpus", equalTo(2));
  }

  @Test
  void aTakenNameIsRefusedAndTheFirstBoxKept() {
    String id = created("\"name\": \"one\"");
    var second = create("\"name\": \" one \"").header("X-Should-Retry", "false");
    assertError(second, 409, "name: \"one\" is taken");
    assertThat(node.held).containsOnlyKeys(id);
  }

  @Test
  void aWorkspaceSeesNothingOfAnother() {
    store("KEY", "value");
    String id = created("\"name\": \"one\"");
    key = newWorkspace();
    api().get(BOXES).then().body("items", empty());
    api().get(SECRETS).then().body("", empty());
    api().get(BOXES + "/" + id).then().statusCode(404);
    api().delete(BOXES + "/" + id).then().statusCode(404);
    api()
        .body("{\"command\": \"id\"}")
        .post("/v2/sandboxes/" + id + "/execute")
        .then()
        .statusCode(404);
    create(WITH_SECRETS).statusCode(422);
    create("\"name\": \"one\"").statusCode(201);
  }

  @Test
  void boxesGoToTheEmptiestLiveNodeWhichAloneLearnsOfThem() throws IOException {
    String first = created("");
    try (var other = new TestNode()) {
      assertThat(other.fetch(first)).isEmpty();
      String second = created("");
      assertThat(other.held).containsOnlyKeys(second);

      sql("update node set seen_at = now() - interval '1 minute' where id = '" + other.id + "'");
      created("");
      created("");
      assertThat(node.held).hasSize(3);

      other.held.put(first, node.held.get(first));
      assertThat(other.heartbeat().getUnknownIdsList()).containsExactly(first);
    }
  }
}
