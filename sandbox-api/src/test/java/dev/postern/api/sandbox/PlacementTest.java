package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import dev.postern.api.ApiTest;
import dev.postern.api.TestNode;
import dev.postern.proto.Room;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PlacementTest extends ApiTest {
  private static final String NODES = "/api/v1/operator/nodes";

  @Inject Sandboxes sandboxes;

  @Test
  void boxesGoToTheNodeWithTheMostRoomAndNoRaceOverfillsOne() throws IOException {
    try (var large = new TestNode()) {
      give(node, Room.newBuilder().setMaxSandboxes(1));
      give(large, Room.newBuilder().setMaxSandboxes(4));

      String first = created("");
      assertThat(large.held).containsOnlyKeys(first);

      List<Integer> statuses =
          Stream.generate(() ->
                  CompletableFuture.supplyAsync(() -> create("").extract().statusCode(), APART))
              .limit(10)
              .toList()
              .stream()
              .map(CompletableFuture::join)
              .toList();

      assertThat(statuses).filteredOn(status -> status == 201).hasSize(4);
      assertThat(List.of(node.held.size(), large.held.size())).containsExactly(1, 4);
      assertError(create(""), 429, "sandbox limit");
    }
  }

  @Test
  void aNodeThatIsShortTakesNoneAndTheCreateLeavesNothing() {
    store("KEY", "value");
    String before = boundSandboxes();
    give(node, Room.newBuilder().setMaxSandboxes(9).setShortage("memory"));

    assertError(create(WITH_SECRETS), 429, "short of memory");

    assertNothingIsLeft();
    assertThat(boundSandboxes()).isEqualTo(before);
  }

  @Test
  void aDrainedNodeKeepsItsBoxesAndTakesNoMore() {
    created("\"name\": \"one\"");

    operator()
        .post(NODES + "/" + node.id + "/drain")
        .then()
        .statusCode(200)
        .body("sandboxes.name", contains("one"), "node.draining", equalTo(true));
    node.heartbeat();

    assertError(create(""), 429, "being drained");
    operator()
        .get(NODES)
        .then()
        .body("id", contains(node.id), "sandboxes", contains(1), "live", contains(true));
    operator().post(NODES + "/" + node.id + "/undrain").then().statusCode(200);
    created("");
    assertError(operator().post(NODES + "/absent/drain").then(), 404, "no node");
  }

  @Test
  void aLostNodesBoxesSaySoAndComeBackWithItButNotBecauseTheApiWasDown() {
    String running = created("");
    String stopped = created("");
    api().post(BOXES + "/" + stopped + "/stop");
    sql("update node set seen_at = now() - interval '1 minute'");
    var watch = new LostNodes(sandboxes);

    watch.check(Instant.EPOCH);
    watch.check(Instant.EPOCH.plusSeconds(100));
    assertThat(statusOf(running)).isEqualTo("ready");
    IntStream.rangeClosed(11, 14)
        .forEach(step -> watch.check(Instant.EPOCH.plusSeconds(10L * step)));

    api()
        .get(BOXES + "/" + running)
        .then()
        .body(
            "status", equalTo("failed"), "status_message", containsString("node is out of reach"));
    assertThat(statusOf(stopped)).isEqualTo("stopped");
    node.heartbeat();
    assertThat(statusOf(running)).isEqualTo("ready");
  }

  private static void give(TestNode node, Room.Builder room) {
    node.room = room.build();
    node.heartbeat();
  }
}
