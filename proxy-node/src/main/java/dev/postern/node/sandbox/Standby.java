package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.util.List;

/**
 * A process that holds one of a command's output pipes open, so that writing to it kills nobody
 * when the node stops reading. Once it is released, or the node dies, it discards what comes until
 * the last writer has gone.
 */
record Standby(Process process) {
  private static final String SCRIPT = "exec 3<\"$0\" && echo; read -r _; exec cat <&3 >/dev/null";

  static Standby on(Pipe pipe) throws IOException {
    // In a session of its own, since a signal for the node's group is not for it.
    Process process =
        Programs.prepare(List.of("setsid", "sh", "-c", SCRIPT, pipe.otherEnd().getPath()))
            .redirectInput(ProcessBuilder.Redirect.PIPE)
            .redirectOutput(ProcessBuilder.Redirect.PIPE)
            .start();
    try (var said = process.getInputStream()) {
      if (said.read() < 0) {
        throw new IOException("a command's pipe could not be opened");
      }
    }
    return new Standby(process);
  }

  /** From now on it works for the sandbox, and counts against its limits. */
  void release(Cgroups sandbox) {
    try (var _ = process.getOutputStream()) {
      sandbox.add(process.pid());
    } catch (IOException _) {
      // The sandbox has ended, and so will this.
    }
  }

  void dismiss() {
    process.destroyForcibly();
  }
}
