package dev.postern.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.postern.e2e.Host;
import dev.postern.e2e.TestCa;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** An nginx on port 443 of a host's address. It ends with this JVM's process namespace. */
record Nginx(String address, Process process) {
  /** In the site's file, each {@code @name@} stands for one of the values. */
  static Nginx start(World world, String host, String site, Map<String, String> values) {
    Path dir = Unchecked.get(() -> Files.createDirectory(world.dir().resolve(host)));
    String address = world.internet().address(host);
    String text =
        resource(site).replace("@address@", address).replace("@authorization@", Lab.AUTHORIZATION);
    for (var value : values.entrySet()) {
      text = text.replace("@" + value.getKey() + "@", value.getValue());
    }
    TestCa.Identity identity = world.internet().ca().issue(host);
    Host.write(dir.resolve("site.conf"), text);
    Host.write(dir.resolve("nginx.conf"), resource("nginx.conf"));
    Host.write(dir.resolve("tls.crt"), identity.certificatePem());
    Host.write(dir.resolve("tls.key"), identity.keyPem());
    Host.write(dir.resolve("ca.crt"), world.internet().ca().rootPem());

    var command = new ProcessBuilder("nginx", "-p", dir + "/", "-c", "nginx.conf", "-e", "stderr");
    Process process = Unchecked.get(command.inheritIO()::start);
    await("nginx to listen").until(() -> Files.exists(dir.resolve("nginx.pid")));
    return new Nginx(address, process);
  }

  private static String resource(String name) {
    return Unchecked.get(() -> {
      try (var stream = Objects.requireNonNull(Nginx.class.getResourceAsStream("/" + name))) {
        return new String(stream.readAllBytes(), UTF_8);
      }
    });
  }
}
