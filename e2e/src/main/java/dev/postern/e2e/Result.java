package dev.postern.e2e;

/** How a command ended, in a sandbox or on the node. */
public record Result(int exitCode, String stdout, String stderr) {
  /** What the command printed, stripped. Fails unless the command succeeded. */
  public String output() {
    if (exitCode != 0) {
      throw new AssertionError("the command failed: " + this);
    }
    return stdout.strip();
  }
}
