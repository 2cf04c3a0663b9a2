package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A service that is told to end finishes what is under way first, but does not wait for ever. */
@Tag("full")
class ShutdownTest extends EndToEnd {
  @AfterEach
  void startItAgain() {
    stack.up();
  }

  @Test
  void theApiFinishesItsRequests() {
    Box box = api.box();
    var slow = Together.start(() -> box.run("touch /begun; sleep 2; echo finished"));
    box.run("until [ -e /begun ]; do sleep 0.05; done").output();

    CompletableFuture<?> ended = stack.terminate("sandbox-api");

    assertThat(slow.join().output()).isEqualTo("finished");
    ended.join();
  }

  @Test
  void theSecretsServiceFinishesAWrite() {
    api.putSecret("SLOW", newSecret());
    stack.signal("vault", "STOP");
    var write =
        Together.start(() -> api.send("PUT", Api.SECRETS + "/SLOW", "{\"value\": \"new\"}"));
    // Its request to Vault lies unread.
    await()
        .until(() ->
            Host.run("ss", "-Htn", "sport", "=", ":" + stack.port("vault"))
                .stdout()
                .matches("(?s).*ESTAB +[1-9].*"));
    CompletableFuture<?> ended = stack.terminate("secrets-service");
    await().during(Duration.ofSeconds(1)).until(() -> !ended.isDone());
    stack.signal("vault", "CONT");

    await().until(ended::isDone);
    // Reading the secret back is a second call, which may find the service gone.
    assertThat(write.join().status()).isIn(200, 503);
    assertThat(stack.lines("sandbox-api", "postern.audit").getLast().getString("outcome"))
        .isEqualTo("stored");
  }

  @Test
  void aNodeFinishesCommandsAndThenItsSandboxesRequests() {
    var waiting = new CopyOnWriteArrayList<HttpServerRequest>();
    internet
        .https("api.test")
        .answer(request -> {
          if (request.path().equals("/slow")) {
            waiting.add(request);
          } else {
            request.response().end("quick");
          }
        });
    internet.https("other.test").answer(waiting::add);
    Box box = api.boxAuthorizedFor("api.test", newSecret());
    box.run(
            """
            for target in '--http1.1 https://api.test' '--http2 https://api.test' https://other.test; do
              setsid --fork curl -sS $target/slow >>/replies 2>&1
            done
            """)
        .output();
    var command = Together.start(() -> box.run("touch /begun; sleep 2; curl https://api.test"));
    box.run("until [ -e /begun ]; do sleep 0.05; done").output();
    await().until(() -> waiting.size() == 3);

    CompletableFuture<?> ended = stack.terminate("proxy-node");

    assertThat(command.join().output()).isEqualTo("quick");
    await().during(Duration.ofSeconds(1)).until(() -> !ended.isDone());
    waiting.forEach(request -> request.response().end("whole;"));
    await().until(ended::isDone);
    stack.up();
    assertThat(box.run("cat /replies").output()).isEqualTo("whole;".repeat(3));
  }

  @Test
  void aNodeEndsAtItsTimeOut() {
    stack.restartNode(Map.of("POSTERN_SHUTDOWN_TIMEOUT", "2s"));
    Origin silent = internet.https("api.test").answer(_ -> {});
    Box box = api.box();
    var command =
        Together.start(
            () -> api.send("POST", box.dataplaneUrl() + "/execute", "{\"command\": \"sleep 60\"}"));
    box.run("setsid --fork curl https://api.test &>/dev/null").output();
    await().until(() -> !silent.requests().isEmpty());

    await().until(stack.terminate("proxy-node")::isDone);

    assertThat(command.join().status()).isEqualTo(409);
    assertThat(stack.log("proxy-node")).contains("Ending with connections under way");
  }
}
