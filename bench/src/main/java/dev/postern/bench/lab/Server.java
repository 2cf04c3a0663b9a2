package dev.postern.bench.lab;

import static org.awaitility.Awaitility.await;

import dev.postern.e2e.Host;
import dev.postern.e2e.Stack;
import dev.postern.e2e.TestCa;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A program that answers as an origin, at the address of {@code name}. It runs in a folder that has
 * its certificate, its key and the root, and ends with this JVM's process namespace.
 */
public record Server(World world, String name, Origin as) {
  public String address() {
    return world.internet().address(name);
  }

  public Path folder() {
    return Unchecked.get(() -> Files.createDirectories(world.dir().resolve(name)));
  }

  /** Returns once it listens. Its standard output is {@code stdout.log}. */
  public Process start(Map<String, String> env, List<Object> argv) {
    Path dir = folder();
    TestCa.Identity identity = world.internet().ca().issue(as.host());
    Host.write(dir.resolve("tls.crt"), identity.certificatePem());
    Host.write(dir.resolve("tls.key"), identity.keyPem());
    Host.write(dir.resolve("tls.pem"), identity.keyPem() + identity.certificatePem());
    Host.write(dir.resolve("ca.crt"), world.internet().ca().rootPem());
    var command = new ProcessBuilder(argv.stream().map(Object::toString).toList());
    command.environment().putAll(env);
    command.inheritIO().redirectOutput(dir.resolve("stdout.log").toFile());
    Process process = Unchecked.get(command.directory(dir.toFile())::start);
    String socket = address() + ":" + as.port();
    await(name + " to listen")
        .atMost(Duration.ofMinutes(1))
        .failFast(() -> !process.isAlive())
        .until(() -> !Host.run("ss", "-Hlnt", "src", socket).output().isEmpty());
    return process;
  }

  /**
   * One of the programs in {@code src/main/go}. Each first takes its address and the credential.
   */
  public Process go(String program, String... arguments) {
    Path path = Stack.CHECKOUT.resolve("bench/target/go").resolve(program);
    var argv = new ArrayList<Object>(List.of(path, address(), Lab.AUTHORIZATION));
    argv.addAll(List.of(arguments));
    return start(Map.of("SSL_CERT_FILE", "ca.crt"), argv);
  }

  /** nginx, with that resource inside its {@code http} block. */
  public Process nginxSite(String site, Map<String, String> values) {
    fillIn(site, "site.conf", values);
    return nginx("nginx.conf", Map.of());
  }

  public Process nginx(String config, Map<String, String> values) {
    fillIn(config, "nginx.conf", values);
    return start(
        Map.of(), List.of("nginx", "-p", folder() + "/", "-c", "nginx.conf", "-e", "stderr"));
  }

  /** In the resource, each {@code @name@} stands for a value. */
  private void fillIn(String resource, String file, Map<String, String> values) {
    String text =
        Host.read(Lab.RESOURCES.resolve(resource))
            .replace("@address@", address())
            .replace("@authorization@", Lab.AUTHORIZATION);
    for (var value : values.entrySet()) {
      text = text.replace("@" + value.getKey() + "@", value.getValue());
    }
    Host.write(folder().resolve(file), text);
  }
}
