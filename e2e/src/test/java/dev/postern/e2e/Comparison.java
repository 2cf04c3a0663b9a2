package dev.postern.e2e;

import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Runs one script two ways: in a box, where the proxy adds the credential, and beside the node,
 * straight to the origin. It finds the origin in {@code $TARGET}, and sends {@code $CREDENTIAL},
 * which in the box is a placeholder.
 */
record Comparison(World world, Box box, String address, String credential) {
  static final String HOST = "api.test";

  /** The origin is a Node script that demands the credential. */
  static Comparison against(World world, Servers servers, String script) {
    String credential = "Bearer " + EndToEnd.newSecret();
    String address = servers.node(HOST, script, Map.of("AUTHORIZATION", credential)).address();
    Box box = world.stack().api().boxAuthorizedFor(HOST, credential);
    return new Comparison(world, box, address, credential);
  }

  String throughTheProxy(String commands) {
    return box.run(script(HOST, "placeholder", commands), Duration.ofMinutes(3)).output();
  }

  String alone(String commands) {
    String dir = Unchecked.get(() -> Files.createTempDirectory(world.dir(), "client")).toString();
    var trust =
        Map.of("SSL_CERT_FILE", world.internet().settings().get("POSTERN_UPSTREAM_CA_FILE"));
    return Host.run(
            trust, List.of("env", "-C", dir, "bash", "-c", script(address, credential, commands)))
        .output();
  }

  private String script(String target, String sent, String commands) {
    return TestTools.script(
        "TARGET=%s CREDENTIAL='Authorization: %s' SHARED='%s'\n%s"
            .formatted(target, sent, world.shared(), commands));
  }
}
