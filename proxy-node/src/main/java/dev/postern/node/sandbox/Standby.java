package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.util.List;

/**
 * A process that holds a command's output pipes open, so that writing to them kills nobody when the
 * node stops reading. Once it is released, or the node dies, it discards what comes until the last
 * writer has gone.
 */
record Standby(Process process) {
  private static final String SCRIPT =
      "exec 3<\"$0\" 4<\"$1\" && echo && exec >/dev/null || exit; read -r _; cat <&3 & cat <&4; wait";

  static Standby on(Pipe stdout, Pipe stderr) throws IOException {
    // In a session of its own, since a signal for the node's group is not for it.
    Process process =
        Programs.prepare(
                List.of(
                    "setsid",
                    "sh",
                    "-c",
                    SCRIPT,
                    stdout.otherEnd().getPath(),
                    stderr.otherEnd().getPath()))
            .redirectInput(ProcessBuilder.Redirect.PIPE)
            .redirectOutput(ProcessBuilder.Redirect.PIPE)
            .start();
    try (var said = process.getInputStream()) {
      if (said.read() < 0) {
        throw new IOException("a command's pipes could not be opened");
      }
    }
    return new Standby(process);
  }

  /** From now on it works for the sandbox, and counts against its limits. */
  void release(Cgroups sandbox) throws IOException {
    try (var _ = process.getOutputStream()) {
      sandbox.add(process.pid());
    }
  }
}
