package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Users who create, change, stop, capture and delete boxes, and rotate their secret, whatever is
 * failing. Each checks that what was acknowledged holds, and that what was not is old or new.
 */
final class Churn {
  private static final Duration PATIENCE = Duration.ofMinutes(4);
  private static final Api.Reply NO_ANSWER = new Api.Reply(0, "no answer");

  private final Api api;
  private final List<CompletableFuture<?>> users = new ArrayList<>();
  private final Map<Integer, LongAdder> statuses = new ConcurrentSkipListMap<>();
  private final AtomicInteger lives = new AtomicInteger();
  private volatile boolean ending;
  private volatile int shared;

  Churn(Api api, int count, long seed) {
    this.api = api;
    for (int user = 0; user < count; user++) {
      var random = new Random(seed + user);
      repeat(() -> live("box" + lives.incrementAndGet(), random));
    }
    repeat(this::rotate);
  }

  /** Returns once their boxes are gone, with how often each status came. 0 is for no answer. */
  Map<Integer, LongAdder> stop() {
    ending = true;
    users.forEach(CompletableFuture::join);
    return statuses;
  }

  int lives() {
    return lives.get();
  }

  /** Throws what a user has found. */
  void check() {
    users.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
  }

  private void repeat(Runnable round) {
    users.add(
        Together.start(() -> {
          while (!ending) {
            round.run();
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
          }
          return true;
        }));
  }

  private void rotate() {
    int next = shared + 1;
    insist(() -> Witness.share(api, next), 200);
    shared = next;
  }

  private void live(String name, Random random) {
    var box = new Box(api, "", name, "/v2/sandboxes/" + name);
    if (attempt(() -> api.send("POST", Api.BOXES, Witness.creation(name))).status() == 201) {
      insist(() -> box.upload("/name", name), 200);
      int acknowledged = 0;
      for (int step = 1; step <= 4; step++) {
        int config = step;
        switch (random.nextInt(8)) {
          case 0 -> capture(box);
          case 1, 2 -> attempt(() -> api.send("POST", box.path() + "/stop", ""));
          default ->
              acknowledged =
                  attempt(() -> box.patch(Witness.config(name, config))).status() == 200
                      ? config
                      : acknowledged;
        }
        int rotated = shared;
        Witness.Seen seen = ask(box);
        assertThat(seen.config()).as("the config of " + name).isBetween(acknowledged, step);
        assertThat(seen.shared()).as("the secret in " + name).isGreaterThanOrEqualTo(rotated);
      }
      assertHoldsName(box, name);
    }
    insist(() -> api.send("DELETE", box.path(), ""), 204, 404);
  }

  private Witness.Seen ask(Box box) {
    String request = JsonObject.of("command", Witness.askingCommand(box.name())).encode();
    JsonObject result =
        insist(() -> api.send("POST", box.dataplaneUrl() + "/execute", request), 200).json();
    assertThat(result.getInteger("exit_code")).as(box.name() + ": " + result).isZero();
    return Witness.read(result.getString("stdout"));
  }

  private void capture(Box box) {
    attempt(() ->
        api.send("POST", box.path() + "/snapshot", JsonObject.of("name", box.name()).encode()));
    String path = SnapshotCalls.SNAPSHOTS + "/" + box.name();
    Api.Reply snapshot =
        await()
            .atMost(PATIENCE)
            .pollInSameThread()
            .until(
                () -> insist(() -> api.get(path), 200, 404),
                reply -> !reply.body().contains("\"building\""));
    if (snapshot.status() == 200) {
      String id = SnapshotCalls.ready(snapshot.json()).getString("id");
      var copy = new Box(api, "", box.name() + "-copy", box.dataplaneUrl() + "-copy");
      if (attempt(
                  () ->
                      api.send(
                          "POST",
                          Api.BOXES,
                          JsonObject.of("name", copy.name(), "snapshot_id", id).encode()))
              .status()
          == 201) {
        assertHoldsName(copy, box.name());
      }
      insist(() -> api.send("DELETE", copy.path(), ""), 204, 404);
      insist(() -> api.send("DELETE", SnapshotCalls.SNAPSHOTS + "/" + id, ""), 204, 404);
    }
  }

  private void assertHoldsName(Box box, String name) {
    assertThat(insist(() -> api.get(box.dataplaneUrl() + "/download?path=/name"), 200, 404).body())
        .isEqualTo(name);
  }

  private Api.Reply insist(Supplier<Api.Reply> call, Integer... wanted) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      Api.Reply reply = attempt(call);
      if (List.of(wanted).contains(reply.status())) {
        return reply;
      }
      assertThat(Instant.now()).as("a call that still gets " + reply).isBefore(deadline);
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
  }

  private Api.Reply attempt(Supplier<Api.Reply> call) {
    Api.Reply reply;
    try {
      reply = call.get();
    } catch (IllegalStateException _) {
      reply = NO_ANSWER;
    }
    statuses.computeIfAbsent(reply.status(), _ -> new LongAdder()).increment();
    if (!List.of(0, 200, 201, 204, 404, 503).contains(reply.status())) {
      System.out.println(Instant.now() + " " + reply);
    }
    assertThat(reply.body()).doesNotContain("InternalError", Witness.MARK);
    assertThat(reply.status()).as(reply.body()).isNotIn(400, 401, 422);
    return reply;
  }
}
