package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes that race through two replicas take one order, and the node's is the database's. */
@Tag("full")
class ReplicasTest extends EndToEnd {
  private static final int WRITERS = 8;
  private static final int ROUNDS = 10;

  private static SecondApi second;

  private final Witness witness = new Witness(api, internet);

  @BeforeAll
  static void startAReplica() {
    second = new SecondApi(world);
  }

  @AfterAll
  static void endIt() {
    second.close();
  }

  @Test
  void theLastConfigAndTheLastValueAreTheSameEverywhere() {
    Box box = witness.box("contested");
    Box other = witness.box("other");
    Traffic traffic = Traffic.from(box);

    for (int round = 1; round <= ROUNDS; round++) {
      int first = round * WRITERS;
      assertThat(
              race((replica, writer) ->
                  writer % 4 < 2
                      ? replica.send(
                          "PATCH",
                          box.path(),
                          "{\"proxy_config\": %s}"
                              .formatted(Witness.config("contested", first + writer)))
                      : Witness.share(replica, first + writer)))
          .containsOnly(200);

      var stored = new Witness.Seen(Witness.configOf(api.get(box.path()).json()), sharedInVault());
      assertThat(List.of(stored.config(), stored.shared())).allMatch(number -> number >= first);
      witness.awaitMoreRequests();
      assertThat(witness.last()).isEqualTo(stored);
      assertThat(Witness.ask(other).shared()).isEqualTo(stored.shared());
    }

    traffic.assertUnharmed();
    assertThat(witness.wrongs()).isEmpty();
  }

  @Test
  void changesToDifferentFieldsAreAllKept() {
    Box box = api.box();

    race((replica, writer) ->
        replica.send("PATCH", box.path(), "{\"labels\": {\"%d\": \"\"}}".formatted(writer)).ok());

    assertThat(api.get(box.path()).json().getJsonObject("labels")).hasSize(WRITERS);
  }

  @Test
  void oneCreateGetsANameAndADeleteAmidChangesLeavesNothing() {
    api.box().delete(); // The first box leaves the layer that all share.
    Traces before = Traces.of(stack);

    for (int round = 0; round < ROUNDS; round++) {
      assertThat(
              race((replica, _) -> replica.send("POST", Api.BOXES, Witness.creation("contested"))))
          .containsOnly(201, 409)
          .containsOnlyOnce(201);
      assertThat(
              race((replica, writer) ->
                  writer < 2
                      ? replica.send("DELETE", Api.BOXES + "/contested", "")
                      : replica.send(
                          "PATCH",
                          Api.BOXES + "/contested",
                          "{\"proxy_config\": %s}".formatted(Witness.config("contested", writer)))))
          .contains(204)
          .isSubsetOf(200, 204, 404, 409);
    }

    before.assertNoneAdded();
  }

  private static List<Integer> race(BiFunction<Api, Integer, Api.Reply> write) {
    return Together.get(
        IntStream.range(0, WRITERS)
            .<Supplier<Integer>>mapToObj(
                writer -> () -> write.apply(writer % 2 == 0 ? api : second.api, writer).status())
            .toList());
  }

  private static int sharedInVault() {
    String workspace = stack.query("select id from workspace where name = 'default'");
    String value =
        stack
            .vault(
                stack.vaultRootToken(),
                "kv",
                "get",
                "-field=value",
                "postern/workspaces/" + workspace + "/" + Witness.SHARED)
            .output();
    return Integer.parseInt(value.substring(value.lastIndexOf('-') + 1));
  }
}
