package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;

import dev.postern.api.ApiTest;
import dev.postern.peer.LocalStack;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

@QuarkusTest
class FailuresTest extends ApiTest {
  private static final String NAMED = "\"name\": \"one\", " + WITH_SECRETS;

  @Test
  void aMissingSecretIsNamedAndNothingIsLeft() {
    String before = boundSandboxes();
    assertInvalid(
        create(NAMED),
        "secret KEY does not exist",
        "body",
        "proxy_config",
        "rules",
        0,
        "headers",
        0,
        "value");
    assertNothingIsLeft();
    assertThat(boundSandboxes()).isEqualTo(before);
  }

  @Test
  void aBoxThatFailsToStartLeavesNothing() {
    store("KEY", "value");
    var id = new AtomicReference<String>();
    node.beforeApplying =
        spec -> {
          id.set(spec.getId());
          throw new IllegalStateException("no space left");
        };
    assertError(create(NAMED), 500, "no space left");
    assertNothingIsLeft();
    assertThat(boundSandboxes()).doesNotContain(id.get());
  }

  @Test
  void aBoxThatStartsTooLateIsErased() {
    node.beforeApplying = _ -> await(() -> "DISCARDED".equals(sql("select status from sandbox")));
    assertError(create("\"timeout\": 1"), 408, "not ready in 1 s");
    assertNothingIsLeft();
  }

  @Test
  void withNoLiveNodeACreateIsRefused() {
    sql("update node set seen_at = now() - interval '1 minute'");
    assertError(create(""), 503, "no node");
    assertNothingIsLeft();
  }

  @Test
  void aCreateOnADeadNodeFreesItsNameAndSecretsAtOnceAndItsRowLater() throws IOException {
    store("KEY", "value");
    node.stop();
    assertError(create(NAMED), 503, "node");
    api().get(BOXES).then().body("items", empty());
    assertThat(boundSandboxes()).doesNotContain(sql("select id from sandbox"));

    node.start();
    node.heartbeat();
    String id = created(NAMED);
    sweep();
    assertThat(sql("select string_agg(id::text, ',') from sandbox")).isEqualTo(id);
  }

  @Test
  void aBoxThatIsDeletedWhileItsBindingMayYetBeWrittenIsLeftToTheSweeper() {
    store("KEY", "value");
    String id = created(NAMED);
    node.held.clear();
    sql("update sandbox set status = 'PROVISIONING', revision = 0");

    api().delete(BOXES + "/" + id).then().statusCode(204);

    api().get(BOXES + "/" + id).then().statusCode(404);
    assertThat(boundSandboxes()).contains(id);
    sweep();
    assertThat(boundSandboxes()).doesNotContain(id);
    assertNothingIsLeft();
  }

  @Test
  void aChangeReachesANodeThatIsAheadOfARestoredDatabase() {
    String id = created("");
    patch(id, "{}").statusCode(200);
    sql("update sandbox set revision = 1");

    patch(id, "{\"no_proxy\": [\"api.test\"]}").statusCode(200);

    assertThat(node.held.get(id).spec().getRules().getNoProxyList()).containsExactly("api.test");
  }

  @Test
  void aDeleteOnADeadNodeSaysSoAndIsFinishedLater() throws IOException {
    String id = created("");
    node.stop();
    assertError(api().delete(BOXES + "/" + id).then(), 503, "deletion is stored");
    sweep();
    assertThat(statusOf(id)).isEqualTo("deleting");

    node.start();
    node.heartbeat();
    sweep();
    assertNothingIsLeft();
  }

  @Test
  void withoutTheSecretsServiceOnlyWhatNeedsItFails() {
    store("KEY", "value");
    LocalStack.kill("secrets-service");
    try {
      assertError(create(NAMED), 503, "secrets service");
      assertThat(node.heartbeat().getStaleIdsList()).isEmpty();
      api().delete(BOXES + "/" + created("\"name\": \"one\"")).then().statusCode(204);
    } finally {
      LocalStack.up("secrets-service");
    }
    sweep();
    assertNothingIsLeft();
    create(NAMED).statusCode(201);
  }

  @Test
  void aCreateThatLosesTheDatabaseIsNotRetriedAndEndsWhole() {
    node.beforeApplying = _ -> sql("alter table sandbox rename to hidden");
    try {
      assertError(create("\"name\": \"one\""), 500, "one may yet start");
    } finally {
      sql("alter table hidden rename to sandbox");
    }
    node.heartbeat();
    assertThat(statusOf("one")).isEqualTo("ready");
  }

  @Test
  void aCreateThatDiedAfterBindingIsSwept() {
    store("KEY", "value");
    String id = created(NAMED);
    node.held.clear();
    sql("update sandbox set status = 'PROVISIONING', revision = 0, due_at = now()");
    assertThat(node.fetch(id)).isEmpty();
    sweep();
    assertNothingIsLeft();
    assertThat(boundSandboxes()).doesNotContain(id);
  }

  @Test
  void aCreateThatDoesNotWaitAnswersFirstAndBecomesReady() {
    var mayStart = new CompletableFuture<Boolean>();
    node.beforeApplying = _ -> mayStart.join();
    create("\"name\": \"one\", \"wait_for_ready\": false")
        .statusCode(201)
        .body("status", equalTo("provisioning"));
    mayStart.complete(true);
    assertThat(settledStatusOf("one")).isEqualTo("ready");
  }

  @Test
  void aCreateThatDoesNotWaitStaysToSayWhyItFailed() {
    node.beforeApplying =
        _ -> {
          throw new IllegalStateException("no space left");
        };
    String id = created("\"wait_for_ready\": false");
    assertThat(settledStatusOf(id)).isEqualTo("failed");
    api().get(BOXES + "/" + id).then().body("status_message", equalTo("no space left"));
  }

  @Test
  void aBoxStuckInProvisioningFailsAndRecoversWithItsNode() throws IOException {
    node.stop();
    String id = created("\"wait_for_ready\": false");
    sweep();
    assertThat(statusOf(id)).isEqualTo("failed");

    node.start();
    assertThat(node.heartbeat().getStaleIdsList()).containsExactly(id);
    assertThat(node.heartbeat().getStaleIdsList()).isEmpty();
    assertThat(statusOf(id)).isEqualTo("ready");
  }

  @Test
  void aDeleteDuringACreateWins() {
    var deleted = new CompletableFuture<Integer>();
    node.beforeApplying =
        _ -> {
          var _ = deleted.completeAsync(() -> api().delete(BOXES + "/one").statusCode(), APART);
          await(() -> statusOf("one").equals("deleting"));
        };
    assertError(create("\"name\": \"one\""), 409, "deleted while");
    assertThat(deleted.join()).isEqualTo(204);
    assertNothingIsLeft();
  }

  private String settledStatusOf(String sandbox) {
    await(() -> !statusOf(sandbox).equals("provisioning"));
    return statusOf(sandbox);
  }
}
