package dev.postern.e2e;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs other people's servers on the test's internet, until the test ends. */
final class Servers implements AfterEachCallback {
  static final Path SOURCES = Path.of("src/test/servers").toAbsolutePath();

  record Server(String address, Path dir) {
    String printed() {
      return Host.read(dir.resolve("stdout"));
    }
  }

  private final World world;
  private final List<Process> started = new ArrayList<>();

  Servers(World world) {
    this.world = world;
  }

  /**
   * Returns once the server listens. Its command runs in a new folder that has the host's {@code
   * tls.crt} and {@code tls.key}, with {@code ADDRESS}, {@code PORT} and {@code SOURCES} set.
   */
  Server start(String host, int port, String command, Map<String, String> env) {
    return start(host, world.internet().address(host), port, command, env);
  }

  /** For {@link Internet#front}. */
  Server onLoopback(int port, String command, Map<String, String> env) {
    return start("localhost", "127.0.0.1", port, command, env);
  }

  private Server start(
      String host, String address, int port, String command, Map<String, String> env) {
    Path dir = Unchecked.get(() -> Files.createTempDirectory(world.dir(), host));
    TestCa.Identity identity = world.internet().ca().issue(host);
    Host.write(dir.resolve("tls.crt"), identity.certificatePem());
    Host.write(dir.resolve("tls.key"), identity.keyPem());

    var builder =
        new ProcessBuilder("bash", "-c", TestTools.script("exec " + command))
            .directory(dir.toFile())
            .redirectOutput(dir.resolve("stdout").toFile())
            .redirectError(dir.resolve("stderr").toFile());
    Map<String, String> variables = builder.environment();
    variables.putAll(env);
    variables.put("ADDRESS", address);
    variables.put("PORT", Integer.toString(port));
    variables.put("SOURCES", SOURCES.toString());
    variables.put("NODE_PATH", TestTools.PREFIX.resolve("npm/node_modules").toString());
    Process process = Unchecked.get(builder::start);
    started.add(process);

    await(command)
        .atMost(Duration.ofMinutes(1))
        .until(() -> !process.isAlive() || listens(address, port));
    if (!process.isAlive()) {
      throw new AssertionError(command + " ended: " + Host.read(dir.resolve("stderr")));
    }
    return new Server(address, dir);
  }

  Server node(String host, String script, Map<String, String> env) {
    return start(host, 443, "node \"$SOURCES\"/" + script, env);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    started.forEach(Process::destroy);
    started.forEach(process -> process.onExit().join());
  }

  /** For servers that outlast a test, and have nothing to save. */
  void kill() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  private static boolean listens(String address, int port) {
    try (var _ = new Socket(address, port)) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
