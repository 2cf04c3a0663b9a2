package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.Outcome.bash;
import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.postern.proto.ExecRequest;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CommandTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
  }

  @Test
  void bothStreamsAndTheExitCodeComeBackAndInputIsClosed() {
    Outcome outcome =
        Outcome.of(box, bash("cat; echo out >/dev/stdout; echo é >/dev/stderr; exit 3"));

    assertThat(outcome.stdout()).isEqualTo("out\n");
    assertThat(outcome.stderr()).isEqualTo("é\n");
    assertThat(outcome.exit().getCode()).isEqualTo(3);
  }

  @Test
  void largeOutputArrivesWhole() {
    assertThat(run(box, "seq 2000000").lines().mapToLong(Long::parseLong).sum())
        .isEqualTo(2_000_001_000_000L);
  }

  @Test
  void variablesAndTheFolderAreLaidOverTheDefaults() {
    assertThat(run(box, "echo $USER $HOME $PWD")).isEqualTo("root /root /root");
    var request = bash("echo \"$HOME $PWD $A\"").setWorkDir("/tmp");
    request.putEnv("HOME", "/h").putEnv("A", "b=\"c\"\n$d");

    assertThat(Outcome.of(box, request).output()).isEqualTo("/h /tmp b=\"c\"\n$d");
  }

  @Test
  void anotherUserHasItsGroupsAndNoCapabilitiesIfTheNodeHasIdsToGive() {
    run(box, "echo dev:x:1000:100::/tmp:/bin/sh >>/etc/passwd; echo team:x:77:dev >>/etc/group");
    var request = bash("echo $(id -u; id -G; pwd; grep CapEff /proc/self/status) >/dev/stdout");
    request.setUser("dev");

    if (node.isPrivileged()) {
      assertThat(Outcome.of(box, request).output())
          .isEqualTo("1000 100 77 /tmp CapEff: 0000000000000000");
    } else {
      assertInvalid(request, "only run commands as root");
    }
  }

  @Test
  void aCommandThatCannotStartIsRefusedWithTheCause() {
    assertInvalid(ExecRequest.newBuilder(), "empty");
    assertInvalid(ExecRequest.newBuilder().addArgv("absent"), "can't run the program \"absent\"");
    assertInvalid(ExecRequest.newBuilder().addArgv("/etc/passwd"), "permission denied");
    assertInvalid(bash("true").setUser("ghost"), "no user 'ghost'");
    assertInvalid(bash("true").setWorkDir("/absent"), "folder \"/absent\": no such file");
    assertInvalid(bash("true").setWorkDir("tmp"), "not an absolute path");
    assertInvalid(bash("true").putEnv("A=B", "c"), "holds '='");
    assertInvalid(bash("true").putEnv("A", "b\0"), "variable A holds a NUL");
    assertInvalid(bash("#".repeat(128 << 10)), "131071 bytes");
    assertThat(run(box, "#".repeat((128 << 10) - 1))).isEmpty();
  }

  @Test
  void usersAreNeverLookedUpInTheNodesFilesOrInAPipe() throws IOException {
    Path nodesFile = Files.writeString(node.shared().resolve("passwd"), "guest:x:0:0::/:/bin/sh");
    run(box, "ln -sf " + nodesFile + " /etc/passwd; rm /etc/group; mkfifo /etc/group");

    assertInvalid(bash("true").setUser("guest"), "no user 'guest'");
    assertThat(run(box, "echo $HOME")).isEqualTo("/root");
  }

  @Test
  void aTimeOutKillsTheWholeProcessGroup() {
    Outcome outcome = Outcome.of(box, bash("echo began; sleep 600 & wait").setTimeoutSeconds(1));

    assertThat(outcome.stdout()).isEqualTo("began\n");
    assertThat(outcome.exit().getTimedOut()).isTrue();
    awaitNo("sleep");
  }

  @Test
  void closingACommandKillsItsProcessGroup() throws IOException {
    try (var _ = box.exec(bash("sleep 600 & wait").build())) {
      run(box, "until pgrep sleep; do :; done");
    }
    awaitNo("sleep");
  }

  @Test
  void aCommandWhoseOutputIsNotReadWaitsAndStillTimesOut() throws IOException {
    var request = bash("head -c 10M /dev/zero; touch /done").setTimeoutSeconds(2);
    try (Command command = box.exec(request.build())) {
      awaitNo("head -c");
      assertThat(Outcome.of(command).exit().getTimedOut()).isTrue();
    }
    assertThat(run(box, "ls /")).doesNotContain("done");
  }

  @Test
  void backgroundJobsOutliveTheirCommandAndMayGoOnWriting() {
    String job = "sh -c 'until [ -e /go ]; do sleep .1; done; seq 100000 && touch /$0'";
    assertThat(run(box, job + " plain & setsid " + job + " detached & echo left"))
        .isEqualTo("left");

    var wait = bash("touch /go; until [ -e /plain -a -e /detached ]; do sleep .1; done; echo both");
    assertThat(Outcome.of(box, wait.setTimeoutSeconds(60)).output()).isEqualTo("both");
  }

  @Test
  void stoppingTheSandboxAbortsItsCommandsAndRefusesMore() throws IOException {
    try (Command command = box.exec(bash("yes").build())) {
      box.stop("");
      assertThat(
              catchThrowableOfType(CommandException.class, () -> Outcome.of(command))
                  .getStatus()
                  .getCode())
          .isEqualTo(Status.Code.ABORTED);
    }
    assertThat(refusal(bash("true")).getStatus().getCode())
        .isEqualTo(Status.Code.FAILED_PRECONDITION);
  }

  @Test
  void theCommandAfterThe256thIsRefusedUntilOneEnds() throws IOException {
    var sleep = ExecRequest.newBuilder().addArgv("sleep").addArgv("600").build();
    var running = new ArrayList<Command>();
    while (running.size() < 256) {
      running.add(box.exec(sleep));
    }

    assertThat(refusal(bash("true")).getStatus().getCode())
        .isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    for (Command command : running) {
      command.close();
    }
    assertThat(run(box, "echo again")).isEqualTo("again");
  }

  private void awaitNo(String process) {
    var wait = bash("while pgrep -f \"$P\"; do :; done").putEnv("P", process);
    Outcome.of(box, wait.setTimeoutSeconds(60)).output();
  }

  private CommandException refusal(ExecRequest.Builder request) {
    return catchThrowableOfType(CommandException.class, () -> Outcome.of(box, request));
  }

  private void assertInvalid(ExecRequest.Builder request, String cause) {
    CommandException refusal = refusal(request);
    assertThat(refusal).hasMessageContaining(cause);
    assertThat(refusal.getStatus().getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
  }

  @Test
  void aSandboxCannotHoldUpOrFillTheNodeThroughItsListOfUsers() {
    run(box, "python3 -c \"print('g:x:1:' + 'a,' * 2**21)\" >/etc/group");

    Outcome lease =
        Outcome.of(
            box,
            bash(
                "python3 -c \"import fcntl; fcntl.fcntl(open('/etc/passwd'), fcntl.F_SETLEASE, fcntl.F_RDLCK)\""));

    assertThat(lease.stderr()).contains("PermissionError");
  }
}
