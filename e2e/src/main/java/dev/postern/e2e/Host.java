package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs programs beside the node, outside any sandbox. */
public final class Host {
  private Host() {}

  public static Result run(String... argv) {
    return run(Map.of(), List.of(argv));
  }

  /** The program gets {@code env}, and none of the developer's own settings for Postern. */
  public static Result run(Map<String, String> env, List<String> argv) {
    var builder = new ProcessBuilder(argv).redirectInput(new File("/dev/null"));
    builder.environment().keySet().removeIf(Host::isSetting);
    builder.environment().putAll(env);
    return Unchecked.get(() -> {
      Path out = Files.createTempFile("stdout", "");
      Path err = Files.createTempFile("stderr", "");
      try {
        Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        if (!process.waitFor(10, MINUTES)) {
          process.destroyForcibly();
          throw new AssertionError(argv + " did not end: " + read(err));
        }
        return new Result(process.exitValue(), read(out), read(err));
      } finally {
        Files.delete(out);
        Files.delete(err);
      }
    });
  }

  /** A file's text, with any bytes that are not UTF-8 replaced. */
  public static String read(Path file) {
    return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
  }

  public static Path write(Path file, String text) {
    return Unchecked.get(() -> Files.writeString(file, text));
  }

  private static boolean isSetting(String name) {
    return name.matches("(POSTERN_(?!CACHE$|BUILD$|PROXY_JAVA_OPTS$)|VAULT_|PG).*");
  }
}
