package dev.postern.api.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;

import dev.postern.proto.AccessControl.Mode;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.Exit;
import io.quarkus.test.junit.QuarkusTest;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class PatchTest extends ConfigChangeTest {
  @Test
  void theNodeHasTheNewValueOnReturnAndTheOldBindingIsThenDestroyed() {
    String id = createdWith(token("old"));
    patch(id, token("marker")).statusCode(200).body(not(containsString("marker")));
    assertThat(tokenOnNode(id)).isEqualTo("marker");
    await(() -> spareBindings() == 0);
    assertOnlyTheCurrentBindingIsInVault(id);
    assertThat(sql("select document from stored_config")).doesNotContain("marker");
  }

  @Test
  void aConfigThatNeedsNoSecretLeavesNoBinding() {
    String id = createdWith(token("old"));
    patch(id, "{}").statusCode(200).body("proxy_config.rules", empty());
    await(() -> spareBindings() == 0);
    assertThat(boundSandboxes()).doesNotContain(id);
  }

  @Test
  void accessControlIsKeptUnlessItIsSent() {
    String id =
        createdWith("{\"no_proxy\": [\"a.test\"], \"access_control\": {\"allow_list\": []}}");
    for (String config : new String[] {token("new"), "{\"access_control\": null}"}) {
      patch(id, config)
          .statusCode(200)
          .body("proxy_config.access_control.allow_list", empty())
          .body("proxy_config.no_proxy", empty());
      assertThat(rulesOnNode(id).getAccess().getMode()).isEqualTo(Mode.MODE_ALLOW_LIST);
    }
    patch(id, "{\"access_control\": {\"allow_list\": [], \"deny_list\": [\" B.test. \"]}}")
        .body("proxy_config.access_control.deny_list", contains("b.test"));
    assertThat(rulesOnNode(id).getAccess().getMode()).isEqualTo(Mode.MODE_DENY_LIST);
    patch(id, "{\"access_control\": {}}").body("proxy_config.access_control", equalTo(Map.of()));
    assertThat(rulesOnNode(id).getAccess().getEntriesList()).isEmpty();
  }

  @Test
  void aBoxThatWasReadCanBeSentBackWhole() {
    store("KEY", "value");
    String id =
        created(
            """
            "cpu_millicores": 1500, "labels": {"a": "b"}, "env_vars": {"A": "b"},
            "run_config": {"user": "nobody"},
            """
                + WITH_SECRETS);
    var before = api().get(BOXES + "/" + id);
    api()
        .body(before.asString())
        .patch(BOXES + "/" + id)
        .then()
        .statusCode(200)
        .body("proxy_config", equalTo(before.path("proxy_config")));
    assertThat(node.held.get(id).spec().getRevision()).isGreaterThan(1);
    assertThat(tokenOnNode(id)).isEqualTo("opaque-marker");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"name\": \"a/b\"",
        "\"idle_ttl_seconds\": 1",
        "\"snapshot_name\": \"other\"",
        "\"volumes\": [{}]",
        "\"access_control\": {}",
        "\"proxyconfig\": {}"
      })
  void aBadFieldIsRefusedWithTheConfigBesideIt(String field) {
    String id = createdWith(token("old"));
    var body = "{" + field + ", \"proxy_config\": {}}";
    assertInvalid(
        api().body(body).patch(BOXES + "/" + id).then(), "", "body", field.split("\"", -1)[1]);
    assertUnchanged(id);
  }

  @Test
  void aBadConfigOrNoneChangesNothing() {
    String id = createdWith(token("old"));
    patch(id, "{\"access_control\": {\"allowlist\": []}}").statusCode(422);
    patch(id, token("").replace("api.test", "other.test")).statusCode(422);
    patch(id, token("{MISSING}").replace("opaque", "workspace_secret"))
        .statusCode(422)
        .body(containsString("MISSING does not exist"));
    assertUnchanged(id);
    patch(id, "null").statusCode(200).body("proxy_config.rules", hasSize(1));
    assertThat(tokenOnNode(id)).isEqualTo("old");
  }

  @Test
  void anotherWorkspaceCannotChangeABox() {
    String id = createdWith(token("old"));
    key = newWorkspace();
    patch(id, "{}").statusCode(404);
    assertUnchanged(id);
  }

  @Test
  void laterCommandsGetTheVariablesOfTheNewRules() {
    String rule =
        "{\"rules\": [{\"name\": \"r\", \"match_hosts\": [\"a.test\"], \"env_vars\": {%s}}]}";
    String id = createdWith(rule.formatted("\"OLD\": \"1\""));
    patch(id, rule.formatted("\"NEW\": \"2\"")).statusCode(200);
    node.onExec =
        (_, events) -> {
          events.onNext(ExecEvent.newBuilder().setExit(Exit.getDefaultInstance()).build());
          events.onCompleted();
        };
    api().body("{\"command\": \"env\"}").post("/v2/sandboxes/" + id + "/execute");
    assertThat(node.commands.getFirst().getBoxEnvMap()).isEqualTo(Map.of("NEW", "2"));
  }

  @Test
  void theLongestListIsEnforcedAndReturnedButLeftOutOfListings() {
    String entries =
        IntStream.range(0, 100_000)
            .mapToObj(i -> "\"host-" + i + ".of-a-rather-long-domain.test\"")
            .collect(joining(","));
    String id = createdWith("{\"access_control\": {\"deny_list\": [" + entries + "]}}");
    assertThat(patch(id, token("new")).statusCode(200).extract().asString()).contains(entries);
    assertThat(rulesOnNode(id).getAccess().getEntriesCount()).isEqualTo(100_000);

    api().get(BOXES).then().body("items[0].proxy_config.omitted", containsString("too large"));
    patch(id, "{\"access_control\": {\"deny_list\": [\"a.test\"," + entries + "]}}")
        .statusCode(422)
        .body(containsString("at most 100000"));
  }

  private void assertUnchanged(String id) {
    assertThat(sql("select revision from sandbox")).isEqualTo("1");
    assertThat(tokenOnNode(id)).isEqualTo("old");
    assertThat(spareBindings()).isZero();
    assertOnlyTheCurrentBindingIsInVault(id);
  }
}
