package dev.postern.api.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.not;

import dev.postern.api.ApiTest;
import dev.postern.peer.LocalStack;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class SecretsTest extends ApiTest {
  private static final String PAGED = "/api/v2/workspaces/current/secrets";

  @Test
  void secretsAreWrittenListedAndDeletedButNeverReturned() {
    api()
        .body("[{\"key\": \"B\", \"value\": \"b\"}, {\"key\": \" A \", \"value\": \"a\"}]")
        .post(SECRETS)
        .then()
        .statusCode(200);
    api()
        .body("{\"value\": \"c\", \"configs\": []}")
        .put(SECRETS + "/C")
        .then()
        .body("", equalTo(Map.of("key", "C", "configs", List.of())));
    api().body("{}").put(SECRETS + "/C").then().statusCode(200);
    api()
        .get("/workspaces/current/secrets")
        .then()
        .body("", contains(Map.of("key", "A"), Map.of("key", "B"), Map.of("key", "C")));
    String cursor =
        api()
            .get(PAGED + "?page_size=2&include_configs=true")
            .then()
            .body("items.key", contains("A", "B"))
            .extract()
            .path("next_cursor");
    api().get(PAGED + "?cursor=" + cursor).then().body("items.key", contains("C"));

    api().body("[{\"key\": \"A\", \"value\": null}]").post(SECRETS).then().statusCode(200);
    api().delete(SECRETS + "/B").then().statusCode(204);
    api().delete(SECRETS + "/UNKNOWN").then().statusCode(204);
    api().get(SECRETS).then().body("key", contains("C"));
  }

  @Test
  void aBatchWithOneBadEntryChangesNothing() {
    assertInvalid(after("{\"key\": \"a/b\", \"value\": \"v\"}"), "1 to 128", "body", 1, "key");
    assertInvalid(after("{\"key\": \"GOOD\", \"value\": \"v\"}"), "twice", "body", 1, "key");
    assertInvalid(after("{\"key\": \"K\", \"valeu\": \"v\"}"), "required", "body", 1, "value");
    assertInvalid(after("{\"key\": \"K\", \"value\": 7}"), "a string", "body", 1, "value");
    assertInvalid(after("{\"key\": \"K\", \"value\": \"\"}"), "empty", "body", 1, "value");
    assertInvalid(store("K", "x".repeat(65_537)), "65536 bytes", "body", 0, "value");
    api().get(SECRETS).then().body("", empty());
  }

  @Test
  void aPutNeedsAValueForANewSecret() {
    assertInvalid(api().body("{}").put(SECRETS + "/K").then(), "required", "body", "value");
    assertInvalid(
        api().body("{\"configs\": []}").put(SECRETS + "/K").then(), "new secret", "body", "value");
  }

  @Test
  void aChangeIsEnforcedInEveryBoxThatUsesTheSecretBeforeTheCallReturns() {
    store("KEY", "old");
    List<String> users = List.of(created(WITH_SECRETS), created(WITH_SECRETS));
    String bystander = created("");

    store("KEY", "new").statusCode(200);
    assertThat(users).map(id -> node.secret(id, "KEY")).containsOnly("new");
    api().delete(SECRETS + "/KEY").then().statusCode(204);
    assertThat(users).map(id -> node.secret(id, "KEY")).containsOnlyNulls();
    assertThat(node.fetch(bystander).getFirst().getRevision()).isEqualTo(1);
  }

  @Test
  void aChangeThatANodeMissedSaysSoAndIsCaughtUp() throws IOException {
    store("KEY", "old");
    String id = created(WITH_SECRETS);
    node.beforeApplying =
        _ -> {
          throw new IllegalStateException("cannot resolve");
        };
    assertError(store("KEY", "newer"), 503, "stored, but not yet enforced in 1 of the 1");
    node.stop();
    assertError(store("KEY", "newest"), 503, "stored, but not yet enforced in 1 of the 1");

    node.beforeApplying = _ -> {};
    node.start();
    node.heartbeat();
    assertThat(node.secret(id, "KEY")).isEqualTo("newest");
  }

  @Test
  void aBoxThatHasResolvedTheOldValueButIsNotReadyYetGetsTheNewOne() {
    store("KEY", "old");
    var written = new CompletableFuture<Integer>();
    node.beforeApplying =
        _ -> {
          node.beforeApplying = _ -> {};
          var _ = written.completeAsync(() -> store("KEY", "new").extract().statusCode(), APART);
          await(() -> written.isDone() || !sql("select revision from sandbox").equals("1"));
        };
    String id = created(WITH_SECRETS);
    assertThat(written.join()).isEqualTo(200);
    assertThat(node.secret(id, "KEY")).isEqualTo("new");
  }

  @Test
  void batchesThatRaceLeaveAllOfOnesValues() {
    store("KEY", "first");
    store("OTHER", "first");
    String id =
        created(
            WITH_SECRETS.replace(
                "\"opaque\", \"value\": \"opaque-marker\"",
                "\"workspace_secret\", \"value\": \"{OTHER}\""));

    for (int round = 0; round < 3; round++) {
      var writes =
          IntStream.range(0, 6)
              .mapToObj(writer ->
                  List.of(
                      Map.of("key", "KEY", "value", "v" + writer),
                      Map.of("key", "OTHER", "value", "v" + writer)))
              .map(batch ->
                  CompletableFuture.supplyAsync(
                      () -> api().body(batch).post(SECRETS).statusCode(), APART))
              .toList();

      assertThat(writes).map(CompletableFuture::join).containsOnly(200);
      assertThat(node.secret(id, "KEY")).isEqualTo(node.secret(id, "OTHER"));
    }
  }

  @Test
  void aWriteWhoseWriterDiedStillReachesTheBoxes() {
    store("KEY", "old");
    String id = created(WITH_SECRETS);
    String workspace = sql("select workspace_id from sandbox");
    sql(
        "insert into secret_change values (gen_random_uuid(), '%s', '{KEY}', now())"
            .formatted(workspace));
    LocalStack.vault("kv put postern/workspaces/" + workspace + "/KEY value=new");

    sweep();
    node.heartbeat();
    assertThat(node.secret(id, "KEY")).isEqualTo("new");
    assertThat(sql("select count(*) from secret_change")).isEqualTo("0");
  }

  @Test
  void aValueOfSeveralLinesIsStoredButNeverMeetsAHeader() {
    store("KEY", "first\nmarker").statusCode(200);
    create(WITH_SECRETS)
        .statusCode(422)
        .body("detail[0].msg", containsString("KEY can't be used in a header"))
        .body(not(containsString("marker")));

    store("KEY", "one line\n").statusCode(200);
    created(WITH_SECRETS);
    assertInvalid(store("KEY", "first\nsecond"), "a sandbox uses this secret", "body", 0, "value");
  }

  private ValidatableResponse after(String entry) {
    return api()
        .body("[{\"key\": \"GOOD\", \"value\": \"v\"}, " + entry + "]")
        .post(SECRETS)
        .then();
  }
}
