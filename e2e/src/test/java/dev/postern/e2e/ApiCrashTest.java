package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The API dies at every step of every change. A trigger holds each call at one of its commits, and
 * once the API is dead, that commit is let through or undone. Calls to Vault and to the node lie
 * between commits, so this reaches the moments before and after each of those too.
 */
@Tag("full")
class ApiCrashTest extends EndToEnd {
  private static final String TRAP =
      """
      create schema trap;
      create sequence trap.countdown minvalue -1000000 start -1;
      create table trap.outcome (commits boolean);
      create function trap.hold() returns trigger language plpgsql as $$
      begin
        if current_setting('trap.seen', true) is distinct from 'yes' then
          perform set_config('trap.seen', 'yes', true);
          if nextval('trap.countdown') = -1000 then
            while not exists (select from trap.outcome) loop perform pg_sleep(0.1); end loop;
            if not (select commits from trap.outcome) then raise exception 'undone'; end if;
          end if;
        end if;
        return null;
      end $$;
      do $$ declare name text; begin
        foreach name in array array['sandbox', 'spare_binding', 'secret_change', 'snapshot'] loop
          execute format('create constraint trigger hold after insert or update or delete on %I initially deferred for each row execute function trap.hold()', name);
        end loop;
      end $$
      """;

  /** A call, made for a box of this name, and how many commits it takes. */
  private record Change(String name, int commits, Function<String, Api.Reply> call) {}

  // A create's first commit holds up every other create, so that one comes last.
  private static final List<Change> CHANGES =
      List.of(
          new Change("secret", 1, _ -> Witness.share(api, 1)),
          new Change(
              "patch",
              3,
              box ->
                  api.send(
                      "PATCH",
                      Api.BOXES + "/" + box,
                      "{\"proxy_config\": %s}".formatted(Witness.config(box, 1)))),
          new Change("delete", 2, box -> api.send("DELETE", Api.BOXES + "/" + box, "")),
          new Change(
              "capture",
              2,
              box ->
                  api.send(
                      "POST",
                      Api.BOXES + "/" + box + "/snapshot",
                      "{\"name\": \"%s\"}".formatted(box))),
          new Change(
              "create",
              3,
              box ->
                  api.send(
                      "POST",
                      Api.BOXES,
                      Witness.creation(box).replaceFirst("\\{", "{\"timeout\": 5, "))));

  private final Witness witness = new Witness(api, internet);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyBoxIsOldOrNewAndWholeAndTheRestIsSwept(boolean commits) {
    api.box().delete(); // The first box leaves the layer that all share.
    Traces before = Traces.of(stack);
    for (Change change : CHANGES.subList(1, 4)) {
      for (int step = 1; step <= change.commits; step++) {
        witness.box(change.name + step).run("hostname >/name").output();
      }
    }

    stack.query(TRAP);
    try {
      CHANGES.forEach(ApiCrashTest::holdAtEachCommit);
      stack.kill("sandbox-api");
    } finally {
      stack.query("insert into trap.outcome values (%b)".formatted(commits));
      await().until(() -> held() == 0);
      stack.query("drop schema trap cascade");
      stack.up();
    }

    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> {
          assertThat(api.boxes()).map(Box::status).containsOnly("ready");
          assertThat(snapshots())
              .map(snapshot -> snapshot.getString("status"))
              .containsOnly("ready");
        });
    assertThat(api.boxes())
        .map(Box::name)
        .filteredOn(name -> name.matches("(create|delete).*"))
        .containsExactlyInAnyOrderElementsOf(
            commits ? List.of("create2", "create3") : List.of("delete1", "create3"));
    for (Box box : api.boxes()) {
      boolean patched = box.name().matches(commits ? "patch[23]" : "patch3");
      assertThat(Witness.configOf(api.get(box.path()).json()))
          .as(box.name())
          .isEqualTo(patched ? 1 : 0);
      assertThat(Witness.ask(box)).as(box.name()).isEqualTo(new Witness.Seen(patched ? 1 : 0, 0));
    }
    assertThat(snapshots()).hasSize(commits ? 2 : 1);
    for (JsonObject snapshot : snapshots()) {
      assertThat(SnapshotCalls.boxOn(snapshot).run("cat /name").output())
          .isEqualTo(snapshot.getString("name"));
      SnapshotCalls.delete(snapshot.getString("id"));
    }
    assertThat(witness.wrongs()).isEmpty();
    api.boxes().forEach(Box::delete);
    before.assertNoneAdded();
  }

  private static void holdAtEachCommit(Change change) {
    for (int step = change.commits; step >= 1; step--) {
      int before = held();
      String box = change.name + step;
      stack.query("select setval('trap.countdown', %d)".formatted(-1000 - step));
      var _ = Together.start(() -> change.call.apply(box));
      await(box).pollInterval(Duration.ofMillis(20)).until(() -> held() > before);
    }
  }

  private static int held() {
    return Integer.parseInt(
        stack.query("select count(*) from pg_stat_activity where wait_event = 'PgSleep'"));
  }

  private static List<JsonObject> snapshots() {
    return api
        .get(SnapshotCalls.SNAPSHOTS + "?created_by=me")
        .ok()
        .json()
        .getJsonArray("items")
        .stream()
        .map(JsonObject.class::cast)
        .toList();
  }
}
