package dev.postern.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.e2e.Host;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** Starts nginx with the settings among this module's resources. */
final class Nginx {
  private Nginx() {}

  /** In the site's file, each {@code @name@} stands for one of the values. */
  static Server start(World world, String host, String site, Map<String, String> values) {
    Path dir = Server.folder(world, host);
    String address = world.internet().address(host);
    String text =
        resource(site).replace("@address@", address).replace("@authorization@", Lab.AUTHORIZATION);
    for (var value : values.entrySet()) {
      text = text.replace("@" + value.getKey() + "@", value.getValue());
    }
    Host.write(dir.resolve("site.conf"), text);
    Host.write(dir.resolve("nginx.conf"), resource("nginx.conf"));
    return Server.start(
        world,
        host,
        new ProcessBuilder("nginx", "-p", dir + "/", "-c", "nginx.conf", "-e", "stderr"));
  }

  private static String resource(String name) {
    return Unchecked.get(() -> {
      try (var stream = Objects.requireNonNull(Nginx.class.getResourceAsStream("/" + name))) {
        return new String(stream.readAllBytes(), UTF_8);
      }
    });
  }
}
