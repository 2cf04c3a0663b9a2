package dev.postern.api.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.postern.api.ApiTest;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.Exit;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import io.restassured.response.ValidatableResponse;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class ExecuteTest extends ApiTest {
  private static final String TRUE = "\"command\": \"true\"";

  private String url;

  @BeforeEach
  void createBox() {
    url =
        create(
                """
                "name": "one", "env_vars": {"BOX": "box", "COMMAND": "box"},
                "run_config": {"user": "nobody", "work_dir": "/srv"},
                "proxy_config": {"rules": [
                  {"name": "off", "match_hosts": ["a.test"], "enabled": false, "env_vars": {"OFF": "rule"}},
                  {"name": "on", "match_hosts": ["a.test"], "env_vars": {"RULE": "rule", "BOX": "rule"}}]}
                """)
            .extract()
            .path("dataplane_url");
    answerWith(exit(0, false));
  }

  @Test
  void outputIsJoinedBeforeItIsDecodedAndAFailingCommandIsStillAnAnswer() {
    ByteString text = ByteString.copyFromUtf8("né");
    answerWith(
        stdout(text.substring(0, 2)),
        ExecEvent.newBuilder().setStderr(ByteString.copyFromUtf8("oops")).build(),
        stdout(text.substring(2)),
        exit(3, false));
    execute(TRUE)
        .statusCode(200)
        .body("stdout", equalTo("né"), "stderr", equalTo("oops"), "exit_code", equalTo(3));
  }

  @Test
  void aCommandsSettingsLieOverTheBoxesWhichLieOverTheRules() {
    execute("\"command\": \"echo $A\", \"env\": {\"COMMAND\": \"command\"}, \"cwd\": \"/tmp\"");
    ExecRequest request = node.commands.getLast();
    assertThat(request.getArgvList()).containsExactly("/bin/bash", "-c", "echo $A");
    assertThat(request.getBoxEnvMap())
        .isEqualTo(Map.of("RULE", "rule", "BOX", "box", "COMMAND", "box"));
    assertThat(request.getEnvMap()).isEqualTo(Map.of("COMMAND", "command"));
    assertThat(List.of(request.getUser(), request.getWorkDir())).containsExactly("nobody", "/tmp");
    assertThat(request.getTimeoutSeconds()).isEqualTo(60);
  }

  @Test
  void aFolderLosesTheLineEndOfTheFileThatItWasReadFrom() {
    execute(TRUE + ", \"cwd\": \" /tmp/a \\r\\n\"");
    assertThat(node.commands.getLast().getWorkDir()).isEqualTo("/tmp/a ");
  }

  @Test
  void aListNeedsNoShellAndTheTimeoutHasTwoNames() {
    execute(
        "\"command\": [\"ls\", \"a b\"], \"timeout_seconds\": 5, \"run_config\": {\"user\": \"0:0\"}");
    api()
        .body("{\"command\": \"ls\", \"shell\": \"sh\", \"timeout\": 0}")
        .post("/v2/sandboxes/one/execute");
    assertThat(node.commands)
        .map(c ->
            List.of(List.copyOf(c.getArgvList()), c.getTimeoutSeconds(), c.getUser()).toString())
        .containsExactly("[[ls, a b], 5, 0:0]", "[[sh, -c, ls], 0, nobody]");
  }

  @Test
  void aTimeOutKeepsTheOutputSoFar() {
    answerWith(stdout(ByteString.copyFromUtf8("so far")), exit(137, true));
    execute(TRUE)
        .body(
            "stdout",
            equalTo("so far"),
            "exit_code",
            equalTo(124),
            "stderr",
            containsString("timed out"));
  }

  @Test
  void outputPastTheLimitIsCutAndTheReplySaysSo() {
    ExecEvent chunk = stdout(ByteString.copyFromUtf8("x".repeat(3 << 20)));
    answerWith(chunk, chunk, chunk, chunk, exit(0, false));
    Map<String, Object> result = execute(TRUE).statusCode(200).extract().jsonPath().getMap("");
    assertThat(((String) result.get("stdout")).length()).isEqualTo(8 << 20);
    assertThat((String) result.get("stderr")).contains("stdout was cut at 8388608 bytes");
    assertThat(result.get("truncated")).isEqualTo(true);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, 409",
    "ABORTED, 409",
    "FAILED_PRECONDITION, 400",
    "INVALID_ARGUMENT, 422"
  })
  void aCommandThatWasSentIsNotRepeatedByUsOrByTheClient(Status.Code code, int status) {
    node.onExec =
        (_, caller) -> caller.onError(code.toStatus().withDescription("the cause").asException());
    execute(TRUE)
        .statusCode(status)
        .header("X-Should-Retry", "false")
        .body(containsString("the cause"));
    assertThat(node.commands).hasSize(1);
  }

  @Test
  void aCommandThatCouldNotBeSentMayBeRepeated() {
    node.stop();
    assertError(execute(TRUE), 503, "node");
  }

  @Test
  void soMayOneWhoseNodeWentAwayAfterWakingItsBox() {
    api().post(BOXES + "/one/stop").then().statusCode(204);
    node.beforeApplying =
        _ -> {
          node.stopListening();
          // The API then has to connect again for the command.
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
        };

    assertError(execute(TRUE), 503, "node");

    assertThat(node.held).hasSize(1);
    assertThat(node.commands).isEmpty();
  }

  @Test
  void aClientThatHangsUpCancelsItsCommand() throws Exception {
    var started = new CompletableFuture<Boolean>();
    var cancelled = new CompletableFuture<Boolean>();
    node.onExec =
        (_, caller) -> {
          ((ServerCallStreamObserver<?>) caller).setOnCancelHandler(() -> cancelled.complete(true));
          started.complete(true);
        };
    String body = "{\"command\": \"sleep infinity\", \"timeout\": 0}";
    try (var client = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port)) {
      client
          .getOutputStream()
          .write(
              "POST /v2/sandboxes/one/execute HTTP/1.1\r\nHost: api\r\nX-Api-Key: %s\r\nContent-Length: %d\r\n\r\n%s"
                  .formatted(key, body.length(), body)
                  .getBytes(StandardCharsets.UTF_8));
      started.get();
    }
    assertThat(cancelled.get()).isTrue();
  }

  @Test
  void badInputNamesItsFieldAndRunsNothing() {
    assertInvalid(execute(""), "is required", "body", "command");
    assertInvalid(execute("\"command\": []"), "program", "body", "command");
    assertInvalid(execute("\"command\": [\"ls\", 1]"), "a string", "body", "command", 1);
    assertInvalid(
        execute("\"command\": \"" + "x".repeat(128 << 10) + "\""), "131071", "body", "command");
    assertInvalid(execute(TRUE + ", \"cwd\": \"tmp\""), "absolute", "body", "cwd");
    assertInvalid(execute(TRUE + ", \"env\": {\"A=b\": \"\"}"), "'='", "body", "env");
    assertInvalid(
        execute(TRUE + ", \"timeout\": 1, \"timeout_seconds\": 2"),
        "differs",
        "body",
        "timeout_seconds");
    assertInvalid(
        execute(TRUE + ", \"cwd\": \"/\", \"run_config\": {\"user\": \"a\"}"),
        "together",
        "body",
        "run_config");
    assertThat(node.commands).isEmpty();
  }

  private ValidatableResponse execute(String fields) {
    return api().body("{" + fields + "}").post(url + "/execute").then();
  }

  private void answerWith(ExecEvent... events) {
    node.onExec =
        (_, caller) -> {
          List.of(events).forEach(caller::onNext);
          caller.onCompleted();
        };
  }

  private static ExecEvent stdout(ByteString bytes) {
    return ExecEvent.newBuilder().setStdout(bytes).build();
  }

  private static ExecEvent exit(int code, boolean timedOut) {
    return ExecEvent.newBuilder()
        .setExit(Exit.newBuilder().setCode(code).setTimedOut(timedOut))
        .build();
  }
}
