package dev.postern.e2e;

import static dev.postern.e2e.CommandSocket.execute;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The WebSocket that commands run over. */
class CommandsTest extends EndToEnd {
  private final Box box = api.box();

  @Test
  void thePidIsTheBoxesOwnAndOutputArrivesAsItIsPrinted() {
    var command = execute(box, "echo $$; read -r line; echo \"got $line\" >&2; cat; exit 3");
    int pid = command.next().getInteger("pid");

    assertThat(command.await("\n")).isEqualTo(pid + "\n");
    command.send("type", "input", "data", "one\ntwo\0é").send("type", "close_stdin");
    assertThat(command.finish()).isEqualTo("two\0é|got one\n|3");
  }

  @Test
  void inputThatIsSentBeforeTheStartArrivesWholeAndInOrder() {
    var command = execute(box, "sleep 0.5; sort -nc && echo sorted; wc -l </dev/null");
    for (int part = 0; part < 30; part++) {
      command.send("type", "input", "data", (part + "\n").repeat(100_000));
    }

    assertThat(command.send("type", "close_stdin").finish()).isEqualTo("sorted\n0\n||0");
    assertThat(execute(box, "cat", "close_stdin", true).finish()).isEqualTo("||0");
  }

  @Test
  void bytesThatAreNotTextNeverBreakTheStreamOrItsOffsets() {
    var command =
        execute(
            box,
            "printf 'a\\xff\\xe2\\x82'; sleep 0.2; printf '\\xac'; sleep 0.2; printf 'z\\xe2'");

    var text = new StringBuilder();
    command.next();
    for (JsonObject frame = command.next(); frame.containsKey("data"); frame = command.next()) {
      assertThat(frame.getInteger("offset")).isEqualTo(text.toString().getBytes(UTF_8).length);
      text.append(frame.getString("data"));
    }
    assertThat(text).hasToString("a\ufffd€z\ufffd");
  }

  @Test
  void aTerminalHasASizeSignalsAndAnEnd() {
    var shell = execute(box, "exec bash --norc", "pty", true, "timeout_seconds", 0);
    int pid = shell.next().getInteger("pid");
    shell.send("type", "input", "data", "stty size; echo $TERM >&2\n");
    assertThat(shell.await("xterm-256color")).contains("24 80");

    shell
        .send("type", "resize", "cols", 132, "rows", 50)
        .send("type", "input", "data", "stty size\n")
        .await("50 132");
    assertThat(box.run("stty size </proc/" + pid + "/fd/0").output()).isEqualTo("50 132");
    shell.send("type", "input", "data", "sleep 600\n");
    box.run("until pgrep -x sleep; do :; done").output();
    shell.send("type", "input", "data", "\3").await("^C");

    assertThat(shell.send("type", "input", "data", "exit 7\n").finish()).endsWith("||7");
    assertThat(execute(box, "cat", "pty", true).send("type", "close_stdin").finish())
        .isEqualTo("||0");
  }

  @Test
  void aKillEndsTheGroupEvenIfItsSenderLeavesAtOnceOrInputIsStuck() {
    var stuck = execute(box, "sleep 600 & wait").send("type", "input", "data", "x".repeat(1 << 20));
    assertThat(stuck.send("type", "kill").finish()).isEqualTo("||137");

    execute(box, "sleep 600", "command_id", "left").send("type", "kill").close();

    await().until(() -> reconnect("left", 0).finish().equals("||137"));
    assertThat(box.run("pgrep -x sleep").exitCode()).isOne();
  }

  @Test
  void aTimeOutIsAnErrorAfterTheOutputSoFar() {
    assertThat(execute(box, "echo so far; sleep 600", "timeout_seconds", 1).finish())
        .isEqualTo("so far\n||CommandTimeout");
  }

  @Test
  void aCommandOutlivesItsSocketAndResumesFromAnOffset() {
    var first = execute(box, "echo né; read -r; echo more; echo err >&2", "command_id", "one");
    first.await("né\n");
    first.drop();

    assertThat(reconnect("one", 4).send("type", "input", "data", "\n").finish())
        .isEqualTo("more\n|err\n|0");
    assertThat(reconnect("one", 0).finish()).isEqualTo("né\nmore\n|err\n|0");
    assertThat(reconnect("other", 0).finish()).isEqualTo("||CommandNotFound");
  }

  @Test
  void anIdRunsOnceWhateverRacesExpiresOrRestarts() {
    Supplier<CommandSocket> same =
        () -> execute(box, "echo ran | tee -a /runs", "command_id", "../a b", "ttl_seconds", 2);

    assertThat(Stream.generate(same).limit(4).toList())
        .map(CommandSocket::finish)
        .containsOnly("ran\n||0");
    await().until(() -> same.get().finish().equals("||SessionExpired"));
    api.send("POST", box.path() + "/stop", "").ok();

    assertThat(same.get().finish()).isEqualTo("||SessionExpired");
    assertThat(box.run("cat /runs").output()).isEqualTo("ran");
  }

  @Test
  void anAbandonedCommandIsKilledAtOnceOrLaterOrNever() {
    List<CommandSocket> commands =
        List.of(
            execute(box, "exec sleep 601", "kill_on_disconnect", true),
            execute(box, "exec sleep 602", "idle_timeout_seconds", 1),
            execute(box, "exec sleep 603", "idle_timeout_seconds", -1));
    commands.forEach(CommandSocket::next);

    commands.forEach(CommandSocket::drop);

    await().until(() -> box.run("ps -C sleep -o args=").output().equals("sleep 603"));
  }

  @Test
  void aSlowClientHoldsTheCommandBackAndLosesNothingAcrossADrop() {
    long size = 60_000_000;
    var command =
        execute(box, "yes 123456789 | head -c " + size + "; touch /done", "command_id", "big");
    command.next();
    long offset = command.next().getString("data").length();
    assertThat(box.run("sleep 2; test -e /done").exitCode()).isOne();

    var second = reconnect("big", offset); // The first socket stays stalled, as a lost one does.
    second.next();
    for (JsonObject frame = second.next(); frame.containsKey("data"); frame = second.next()) {
      assertThat(frame.getLong("offset")).isEqualTo(offset);
      assertThat(frame.getString("data"))
          .startsWith("123456789\n".substring((int) (offset % 10)).substring(0, 1));
      offset += frame.getString("data").length();
    }
    assertThat(offset).isEqualTo(size);
    command.drop();
  }

  @Test
  void aBadFrameOrAStopIsAnErrorThatSaysWhy() {
    assertThat(new CommandSocket(box, "type", "input").next().getString("error"))
        .contains("execute or reconnect");
    assertThat(execute(box, "true", "cwd", "/absent").next().getString("error"))
        .contains("/absent");
    assertThat(execute(box, "#".repeat(200_000)).next().getString("error"))
        .contains("command: must be at most 131071");

    var running = execute(box, "sleep 600");
    running.next();
    api.send("POST", box.path() + "/stop", "").ok();
    assertThat(running.next().getString("error")).contains("the sandbox stopped");
  }

  private CommandSocket reconnect(String id, long offset) {
    return new CommandSocket(box, "type", "reconnect", "command_id", id, "stdout_offset", offset);
  }
}
