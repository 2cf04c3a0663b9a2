package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.peer.LocalStack;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PatchFailuresTest extends ConfigChangeTest {
  private static final String USING_KEY = token("{KEY}").replace("opaque", "workspace_secret");

  @Inject SpareBindings spares;

  @Test
  void aChangeOnADeadNodeSaysThatItIsStoredAndIsFinishedLater() throws IOException {
    String id = createdWith(token("old"));
    node.stop();
    assertError(patch(id, token("new")), 503, "stored, but not yet enforced");
    assertError(patch(id, token("")), 503, "safe to repeat");
    sweep();
    assertThat(spareBindings()).isEqualTo(2);

    node.start();
    node.heartbeat();
    assertThat(tokenOnNode(id)).isEqualTo("new");
    sweep();
    assertThat(spareBindings()).isZero();
    assertOnlyTheCurrentBindingIsInVault(id);
  }

  @Test
  void aChangeThatTheNodeCannotApplyIsNoSuccess() {
    String id = createdWith(token("old"));
    node.beforeApplying =
        _ -> {
          throw new IllegalStateException("no space left");
        };
    assertError(patch(id, token("new")), 503, "not yet enforced");
  }

  @Test
  void aCommitThatFailsLeavesTheOldConfigAndItsNewBindingIsSwept() {
    String id = createdWith(token("old"));
    sql("alter table sandbox add constraint frozen check (revision = 1)");
    try {
      patch(id, token("new").replace("api.test", "new.test")).statusCode(500);
    } finally {
      sql("alter table sandbox drop constraint frozen");
    }
    assertThat(api().get(BOXES + "/" + id).asString()).contains("api.test");
    assertThat(spareBindings()).isOne();
    sweep();
    assertOnlyTheCurrentBindingIsInVault(id);
    patch(id, token("")).statusCode(200);
    assertThat(tokenOnNode(id)).isEqualTo("old");
  }

  @Test
  void aBindingThatTheSweeperHasTakenCannotBeCommitted() {
    String late = spares.reserve(UUID.randomUUID());
    sql("update spare_binding set due_at = now() - interval '1 second'");
    assertThat(spares.claimOverdue(1)).hasSize(1);
    assertThat(spares.adopt(late)).isFalse();
  }

  @Test
  void withoutTheSecretsServiceAChangeThatNeedsItIsNotStored() {
    String id = createdWith(token("old"));
    LocalStack.kill("secrets-service");
    try {
      assertError(patch(id, token("new")), 503, "secrets service");
      assertThat(sql("select revision from sandbox")).isEqualTo("1");
      patch(id, "{\"access_control\": {\"allow_list\": []}}").statusCode(200);
    } finally {
      LocalStack.up("secrets-service");
    }
    await(() -> {
      sweep();
      return spareBindings() == 0;
    });
    assertThat(boundSandboxes()).doesNotContain(id);
  }

  @Test
  void aKeptValueThatVaultHasLostMustBeSentAgain() {
    String id = createdWith(token("old"));
    LocalStack.vault("delete postern/metadata/bindings/" + rulesOnNode(id).getBindingId());
    assertThat(patch(id, token("")).statusCode(422).extract().asString())
        .contains("no longer stored");
    patch(id, token("new")).statusCode(200);
  }

  @Test
  void concurrentChangesEndInOneOrderEverywhere() {
    String id = createdWith(token("old"));
    List<CompletableFuture<Integer>> calls =
        IntStream.range(0, 12)
            .mapToObj(i -> token(i % 3 == 0 ? "" : "token-" + i))
            .map(config -> inParallel(() -> patch(id, config).extract().statusCode()))
            .toList();
    assertThat(calls).map(CompletableFuture::join).containsOnly(200);
    assertThat(node.held.get(id).spec().getRevision())
        .hasToString(sql("select revision from sandbox"));
    assertThat(tokenOnNode(id)).startsWith("token-");
    await(() -> spareBindings() == 0);
    assertOnlyTheCurrentBindingIsInVault(id);
  }

  @Test
  void aSecretWrittenWhileAChangeIsAppliedReachesTheNode() {
    store("KEY", "old");
    String id = createdWith("{}");
    var written = new CompletableFuture<Integer>();
    node.beforeApplying =
        _ -> {
          node.beforeApplying = _ -> {};
          String patched = sql("select revision from sandbox");
          var _ = written.completeAsync(() -> store("KEY", "new").extract().statusCode(), APART);
          await(() -> !patched.equals(sql("select revision from sandbox")));
        };
    patch(id, USING_KEY).statusCode(200);
    assertThat(written.join()).isEqualTo(200);
    assertThat(node.secret(id, "KEY")).isEqualTo("new");
  }

  @Test
  void aSecretCountsAsInUseUntilTheNodeHasDroppedIt() {
    store("KEY", "old");
    String id = createdWith(USING_KEY);
    node.stop();
    patch(id, "{}").statusCode(503);
    assertError(api().delete(SECRETS + "/KEY").then(), 503, "not yet enforced in 1");
  }

  @Test
  void aDeleteAmongChangesLeavesNothing() {
    String id = createdWith(token("old"));
    List<CompletableFuture<Integer>> calls =
        IntStream.range(0, 8)
            .mapToObj(i ->
                inParallel(() -> patch(id, token(i % 2 == 0 ? "" : "new")).extract().statusCode()))
            .toList();
    await(() -> !"1".equals(sql("select revision from sandbox")));
    api().delete(BOXES + "/" + id).then().statusCode(204);
    assertThat(calls).map(CompletableFuture::join).isSubsetOf(200, 404, 409);
    sweep();
    assertNothingIsLeft();
    assertThat(boundSandboxes()).doesNotContain(id);
  }

  @Test
  void aBoxThatIsBeingDeletedCannotBeChanged() {
    String id = createdWith("{}");
    node.stop();
    api().delete(BOXES + "/" + id).then().statusCode(503);
    assertError(patch(id, "{}"), 409, "being deleted");
  }

  private static <T> CompletableFuture<T> inParallel(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, APART);
  }
}
