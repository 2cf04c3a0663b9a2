package dev.postern.bench;

import static org.awaitility.Awaitility.await;

import dev.postern.e2e.Host;
import dev.postern.e2e.Stack;
import dev.postern.e2e.TestCa;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program on port 443 of a host's address. It ends with this JVM's process namespace. */
record Server(String address, Process process) {
  static Path folder(World world, String host) {
    return Unchecked.get(() -> Files.createDirectories(world.dir().resolve(host)));
  }

  /** Runs the command in the host's folder, beside its certificate, its key and the root. */
  static Server start(World world, String host, ProcessBuilder command) {
    Path dir = folder(world, host);
    TestCa.Identity identity = world.internet().ca().issue(host);
    Host.write(dir.resolve("tls.crt"), identity.certificatePem());
    Host.write(dir.resolve("tls.key"), identity.keyPem());
    Host.write(dir.resolve("ca.crt"), world.internet().ca().rootPem());

    Process process = Unchecked.get(command.directory(dir.toFile()).inheritIO()::start);
    String address = world.internet().address(host);
    await(host + " to listen")
        .until(() -> !Host.run("ss", "-Hlnt", "src", address + ":443").output().isEmpty());
    return new Server(address, process);
  }

  /**
   * One of the programs in {@code src/main/go}. Each first takes its address and the credential.
   */
  static Server go(World world, String host, String program, String... arguments) {
    String path = Stack.CHECKOUT.resolve("bench/target/go").resolve(program).toString();
    var command = new ProcessBuilder(path, world.internet().address(host), Lab.AUTHORIZATION);
    command.command().addAll(List.of(arguments));
    command.environment().put("SSL_CERT_FILE", "ca.crt");
    return start(world, host, command);
  }
}
