package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;
import static org.hamcrest.Matchers.nullValue;

import dev.postern.api.ApiTest;
import dev.postern.proto.Limits;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@QuarkusTest
class LifecycleTest extends ApiTest {
  @Test
  void stopAndStartAreSafeToRepeat() {
    String id = created("");

    call(id, "stop").statusCode(204);
    call(id, "stop").statusCode(204);
    assertThat(node.held).isEmpty();
    get(id).body("status", equalTo("stopped"), "stopped_at", notNullValue());

    call(id, "start").statusCode(202).body("status", equalTo("ready"), "stopped_at", nullValue());
    call(id, "start").statusCode(202).body("status", equalTo("ready"));
    assertThat(node.held).containsOnlyKeys(id);
  }

  @Test
  void aStopThatItsNodeMissesSaysSoAndIsCarriedOutLater() throws IOException {
    String id = created("");
    node.stop();

    assertError(call(id, "stop"), 503, "the stop is stored");

    node.start();
    node.heartbeat();
    assertThat(node.held).isEmpty();
  }

  @Test
  void aBoxThatItsNodeStoppedSaysWhyAndWakesWhetherOrNotTheApiHasHeard() {
    String id = created("");
    node.halt(id, "it was idle");
    call(id, "start").body("status", equalTo("ready"));
    assertThat(node.held).containsOnlyKeys(id);

    node.halt(id, "it was idle");
    node.heartbeat();
    get(id).body("status", equalTo("stopped"), "status_message", equalTo("it was idle"));
    store("KEY", "value");
    api().body("{" + WITH_SECRETS + "}").patch(BOXES + "/" + id).then().statusCode(200);
    store("KEY", "rotated").statusCode(200);
    assertThat(node.held).isEmpty();

    call(id, "start").body("status", equalTo("ready"));
    assertThat(node.secret(id, "KEY")).isEqualTo("rotated");
  }

  @Test
  void onlyABoxThatStaysStoppedForItsTimeIsDeleted() {
    String expiring = created("\"delete_after_stop_seconds\": 60");
    String woken = created("\"delete_after_stop_seconds\": 60");
    String reprieved = created("\"delete_after_stop_seconds\": 60");
    String byDefault = created("");
    List.of(expiring, woken, reprieved, byDefault).forEach(id -> call(id, "stop"));
    call(woken, "start");
    change(reprieved, "\"delete_after_stop_seconds\": 0").statusCode(200);

    sweep();

    api().get(BOXES).then().body("items.id", containsInAnyOrder(woken, reprieved, byDefault));
  }

  @Test
  void aPatchChangesWhatItNamesAndNothingElse() {
    String id =
        created(
            "\"labels\": {\"a\": \"1\"}, \"run_config\": {\"user\": \"dev\", \"env_vars\": {\"A\": \"1\"}}");

    change(
            id,
            "\"name\": \"new\", \"vcpus\": 2, \"idle_ttl_seconds\": 120, \"run_config\": {\"env_vars\": {\"B\": \"2\"}}")
        .statusCode(200);

    get("new")
        .body(
            "run_config",
            equalTo(Map.of("user", "dev", "env_vars", Map.of("A", "1", "B", "2"))),
            "labels.a",
            equalTo("1"));
    assertThat(node.held.get(id).spec().getLimits())
        .isEqualTo(
            Limits.newBuilder()
                .setCpuMillicores(2000)
                .setMemBytes(4L << 30)
                .setFsCapacityBytes(16L << 30)
                .setIdleSeconds(120)
                .build());
  }

  @Test
  void aPatchToATakenNameChangesNothingNotEvenTheConfig() {
    created("\"name\": \"taken\"");
    String id = created("\"name\": \"one\"");

    assertError(change(id, "\"name\": \"taken\", \"vcpus\": 2"), 409, "is taken");
    assertError(
        change(id, "\"name\": \"taken\", \"proxy_config\": {\"no_proxy\": [\"a.test\"]}"),
        409,
        "is taken");

    get("one").body("vcpus", equalTo(1), "proxy_config.no_proxy", empty());
  }

  @Test
  void aBatchDeletesWhatExistsAndNamesTheRest() {
    created("\"name\": \"one\"");
    String two = created("");

    api()
        .body(Map.of("names", List.of("one", "absent", two, "one")))
        .post(BOXES + "/batch-delete")
        .then()
        .statusCode(200)
        .body("deleted", contains("one", two), "skipped.name", contains("absent"));

    assertNothingIsLeft();
    assertInvalid(
        api().body("{}").post(BOXES + "/batch-delete").then(), "is required", "body", "names");
  }

  private ValidatableResponse call(String box, String verb) {
    return api().post(BOXES + "/" + box + "/" + verb).then();
  }

  private ValidatableResponse change(String box, String fields) {
    return api().body("{" + fields + "}").patch(BOXES + "/" + box).then();
  }

  private ValidatableResponse get(String box) {
    return api().get(BOXES + "/" + box).then();
  }
}
