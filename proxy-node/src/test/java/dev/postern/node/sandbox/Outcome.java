package dev.postern.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.Exit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** How a command in a sandbox ended. */
public record Outcome(String stdout, String stderr, Exit exit) {
  public static ExecRequest.Builder bash(String script) {
    return ExecRequest.newBuilder().addAllArgv(List.of("bash", "-c", script));
  }

  /** Runs a script that must succeed, and gives what it printed. */
  public static String run(Sandbox sandbox, String script) {
    return of(sandbox, bash(script)).output();
  }

  public static Outcome of(Sandbox sandbox, ExecRequest.Builder request) {
    try (Command command = sandbox.exec(request.build())) {
      return of(command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Outcome of(Command command) throws IOException {
    ByteString[] streams = {ByteString.EMPTY, ByteString.EMPTY};
    Exit exit = command.follow((stream, chunk) -> streams[stream] = streams[stream].concat(chunk));
    return new Outcome(streams[0].toStringUtf8(), streams[1].toStringUtf8(), exit);
  }

  String output() {
    assertThat(exit.getCode()).as("the exit code of %s", this).isZero();
    return stdout.strip();
  }
}
