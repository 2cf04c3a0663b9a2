package dev.postern.peer;

import static dev.postern.peer.Identities.shell;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Real parts of a stack, in the module's build folder, run by the script that users run. */
public final class LocalStack {
  public static final Path HOME = Path.of("target/stack").toAbsolutePath();

  private LocalStack() {}

  /** Starts those of these services that are not running. */
  public static void up(String services) {
    run("up " + services);
  }

  /** Stops the stack, and erases it. */
  public static void erase() {
    run("down");
    shell(HOME.getParent(), "rm -rf stack");
  }

  /** Ends a service as a crash would. */
  public static void kill(String service) {
    shell(HOME, "p=$(<run/%s.pid); kill -9 $p; rm run/%<s.pid".formatted(service));
  }

  /** What the script wrote for a service, for a test that runs that service itself. */
  public static Map<String, String> settings(String service) {
    Map<String, String> settings = new HashMap<>(read("config/" + service + ".properties"));
    settings.put("quarkus.http.test-ssl-port", settings.get("quarkus.http.ssl-port"));
    settings.put("quarkus.management.test-port", settings.get("quarkus.management.port"));
    return settings;
  }

  /** The {@code host:port} of a name in the stack's list of ports. */
  public static String address(String name) {
    return "127.0.0.1:" + read("ports").get(name);
  }

  /** The {@code NAME=value} lines of a file in the stack's home. */
  public static Map<String, String> read(String file) {
    try (var lines = Files.lines(HOME.resolve(file))) {
      return lines
          .filter(line -> line.contains("="))
          .map(line -> line.split("=", 2))
          .collect(toMap(pair -> pair[0], pair -> pair[1]));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A new TLS folder for this peer, under the stack's CA. */
  public static Path identity(Peer peer) {
    return new Identities(HOME.resolve("tls/ca/ca.crt"), HOME.resolve("tls/ca/ca.key"))
        .issue(peer.certifiedName());
  }

  /** Runs Vault's own client with the root token, and returns what it printed. */
  public static String vault(String arguments) {
    return shell(
        HOME,
        "VAULT_ADDR=http://%s VAULT_TOKEN=$(sed -n 's/^Initial Root Token: //p' vault/keys/init) vault %s"
            .formatted(address("vault"), arguments));
  }

  private static void run(String arguments) {
    shell(HOME.getParent(), "POSTERN_HOME=stack ../../deploy/bin/postern-stack " + arguments);
  }
}
