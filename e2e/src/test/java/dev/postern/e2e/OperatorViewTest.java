package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Metrics, JSON logs and the audit trail. */
class OperatorViewTest extends EndToEnd {
  @Test
  void eachServiceHasMetricsWithNothingThatASandboxOrAClientChose() {
    internet.https("chosen.test");
    Box box = api.boxAuthorizedFor("chosen.test", newSecret());
    box.run("curl -X CHOSEN https://chosen.test/chosen chosen.test:22");
    api.send("CHOSEN", "/chosen", "");
    api.get(Api.BOXES + "/chosen");
    await().until(() -> box.events("").size() == 2);

    assertThat(stack.metrics("proxy-node"))
        .contains(
            "postern_sandboxes{state=\"running\"} 1.0",
            "postern_egress_events_total{decision=\"deny\",reason=\"port_closed\"}");
    assertThat(stack.metrics("sandbox-api"))
        .contains("postern_api_requests_seconds_count{route=\"BoxResource.get\",status=\"404\"}");
    assertThat(stack.metrics("secrets-service"))
        .contains(
            "postern_peer_calls_seconds_count{method=\"postern.NodeSecrets/Resolve\",status=\"OK\"}");
    for (String service : Stack.OWN) {
      assertThat(stack.metrics(service))
          .contains("process_cpu_usage")
          .doesNotContainIgnoringCase("chosen")
          .doesNotContain(box.id());
    }
    assertThat(api.get("/q/metrics").status()).isEqualTo(404);
  }

  @Test
  void theLogsAreJson() {
    for (String service : Stack.OWN) {
      assertThat(
              stack.log(service).lines().filter(line -> !line.startsWith("--- started")).limit(2))
          .hasSize(2)
          .allSatisfy(line ->
              assertThat(new JsonObject(line).fieldNames())
                  .contains("timestamp", "level", "message"));
    }
  }

  @Test
  void eachChangeToASecretKeyOrConfigSaysWhichKeyMadeIt() {
    Api operator = stack.operator();
    String workspaces = "/api/v1/operator/workspaces";
    String workspace =
        operator.send("POST", workspaces, "{\"name\": \"audited\"}").ok().json().getString("id");
    JsonObject issued =
        operator.send("POST", workspaces + "/audited/keys", "{\"scope\": \"all\"}").ok().json();
    var own = new Api(api.endpoint(), issued.getString("key"));
    String key = issued.getString("id");

    own.putSecret("A", newSecret());
    own.send("PUT", Api.SECRETS + "/A", "{\"configs\": [{\"host_pattern\": \"a.test\"}]}").ok();
    own.send("PUT", Api.SECRETS + "/A", "{\"configs\": []}");
    own.send("DELETE", Api.SECRETS + "/A", "").ok();
    Box box = own.box();
    box.patch("{}").ok();
    box.delete();
    String login =
        "{\"name\": \"r\", \"url\": \"r.test\", \"username\": \"u\", \"password\": \"p\"}";
    String registry = own.send("POST", SnapshotCalls.REGISTRIES, login).ok().json().getString("id");
    own.send("DELETE", SnapshotCalls.REGISTRIES + "/r", "").ok();
    operator.send("DELETE", workspaces + "/audited/keys/" + key, "").ok();

    assertThat(stack.lines("sandbox-api", "postern.audit"))
        .filteredOn(line -> workspace.equals(line.getString("workspace")))
        .map(line ->
            Stream.of("key", "action", "target", "outcome")
                .map(line::getString)
                .collect(joining(" ")))
        .containsExactly(
            "operator workspace.create audited stored",
            "operator key.issue " + key + " stored",
            key + " secret.write A stored",
            key + " secret.bind A stored",
            key + " secret.bind A refused",
            key + " secret.delete A stored",
            key + " box.create " + box.id() + " stored",
            key + " box.configure " + box.id() + " stored",
            key + " box.delete " + box.id() + " stored",
            key + " registry.write " + registry + " stored",
            key + " registry.delete " + registry + " stored",
            "operator key.revoke " + key + " stored");
    assertThat(stack.logs()).doesNotContain(own.key(), operator.key());
  }
}
