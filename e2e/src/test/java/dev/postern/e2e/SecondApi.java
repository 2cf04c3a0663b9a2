package dev.postern.e2e;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;

/** One more replica of the stack's API, as a plain process. */
final class SecondApi implements AutoCloseable {
  private final Process process;
  final Api api;

  SecondApi(World world) {
    Stack stack = world.stack();
    Path settings =
        Host.write(
            world.dir().resolve("replica.properties"),
            Host.read(stack.home().resolve("config/sandbox-api.properties"))
                + "quarkus.http.port=9450\nquarkus.http.ssl-port=9451\nquarkus.management.port=9452\n");
    process =
        Unchecked.get(
            new ProcessBuilder(stack.launcher("sandbox-api", settings))
                    .redirectErrorStream(true)
                    .redirectOutput(stack.home().resolve("logs/replica.log").toFile())
                ::start);
    api = new Api("http://127.0.0.1:9450", stack.api().key());
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> api.get(Api.BOXES).status() == 200);
  }

  /** As a crash would. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
