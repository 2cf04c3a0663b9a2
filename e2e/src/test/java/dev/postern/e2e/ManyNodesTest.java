package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Placement over two real nodes. */
class ManyNodesTest extends EndToEnd {
  private static final String NODES = "/api/v1/operator/nodes";

  private final Api operator = stack.operator();

  @Test
  void boxesSpreadOverBothAndADrainedOneTakesNoMore() {
    Origin origin = internet.https("api.test");
    try (var _ = new SecondNode(world, false)) {
      List<Box> boxes =
          Stream.generate(() -> api.boxAuthorizedFor("api.test", "real")).limit(4).toList();
      boxes.forEach(box -> box.run("curl -f https://api.test").output());
      assertThat(origin.requests())
          .hasSize(4)
          .allMatch(request -> request.header("Authorization").equals("real"));
      assertThat(liveNodes()).map(node -> node.getInteger("sandboxes")).containsExactly(2, 2);

      String second = NODES + "/" + liveNodes().getLast().getString("id");
      assertThat(operator.send("POST", second + "/drain", "").ok().json().getJsonArray("sandboxes"))
          .hasSize(2);
      api.box();
      api.box();

      assertThat(liveNodes()).map(node -> node.getInteger("sandboxes")).containsExactly(4, 2);
    }
  }

  @Test
  void aSecondNodeOnTheSameFolderIsRefused() {
    Result refusal =
        Host.run(Stack.CHECKOUT + "/deploy/bin/postern-node", stack.home() + "/node", "true");

    assertThat(refusal.stderr()).contains("another node is using");
    assertThat(api.box().run("echo unharmed").output()).isEqualTo("unharmed");
  }

  private List<JsonObject> liveNodes() {
    return new JsonArray(operator.get(NODES).ok().body())
        .stream().map(JsonObject.class::cast).filter(node -> node.getBoolean("live")).toList();
  }
}
