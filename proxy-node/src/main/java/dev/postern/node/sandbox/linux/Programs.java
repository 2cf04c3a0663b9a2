package dev.postern.node.sandbox.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Runs the machine's programs. */
public final class Programs {
  private Programs() {}

  public static Path find(String name) throws IOException {
    return Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(":"))
        .map(dir -> Path.of(dir, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IOException("the program " + name + " is not on PATH"));
  }

  /** A process with no input, no output and none of the node's settings. */
  public static ProcessBuilder prepare(List<String> command) {
    var process = new ProcessBuilder(command);
    process.environment().keySet().retainAll(Set.of("PATH"));
    return process
        .redirectInput(new File("/dev/null"))
        .redirectOutput(Redirect.DISCARD)
        .redirectError(Redirect.DISCARD);
  }

  /** Runs a program to its end. A failure says what it was for, and what the program said. */
  public static void run(String doing, List<String> command, String input) throws IOException {
    Process process =
        prepare(command).redirectInput(Redirect.PIPE).redirectError(Redirect.PIPE).start();
    try (var stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } finally {
      try (var stderr = process.getErrorStream()) {
        requireSuccess(process, doing, new String(stderr.readNBytes(4096), UTF_8));
      }
    }
  }

  /** Erases a folder of any depth, following no link. */
  public static void erase(Path dir) throws IOException {
    run("erasing files", List.of("rm", "-rf", "--one-file-system", dir.toString()), "");
  }

  static void requireSuccess(Process process, String doing, String said) throws IOException {
    if (!succeeds(process)) {
      throw new IOException(doing + " failed: " + said.strip());
    }
  }

  /** Waits for a process, and kills it if it takes over half a minute. */
  public static boolean succeeds(Process process) throws IOException {
    try {
      return process.waitFor(Duration.ofSeconds(30)) && process.exitValue() == 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } finally {
      process.destroyForcibly();
    }
  }
}
