package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One more node of the stack, as a plain process. Closing it deletes every box. */
final class SecondNode implements AutoCloseable {
  private static final String SCRIPT =
      """
      "$0/deploy/bootstrap/certify" "$1/tls/ca" tls --node
      exec $2 "$0/deploy/bin/postern-node" state "${@:3}"
      """;

  /** They follow the first node's, and so replace them. */
  private static final String OWN_SETTINGS =
      """
      postern.tls.dir=tls
      postern.node.state-dir=state
      postern.node.address=127.0.0.1:9443
      quarkus.log.handler.file.egress.path=egress.log
      quarkus.http.ssl-port=9443
      quarkus.management.port=9444
      """;

  private final Stack stack;
  private final Path dir;
  private final Process process;

  /** An ordinary user's node is root in a user namespace with one id. */
  SecondNode(World world, boolean ordinaryUser) {
    stack = world.stack();
    dir = Unchecked.get(() -> Files.createTempDirectory(world.dir(), "node"));
    Host.write(
        dir.resolve("node.properties"),
        Host.read(stack.home().resolve("config/proxy-node.properties")) + OWN_SETTINGS);
    var command = new ArrayList<>(List.of("bash", "-ec", SCRIPT, Stack.CHECKOUT.toString()));
    command.addAll(List.of(stack.home().toString(), ordinaryUser ? "unshare --map-root-user" : ""));
    command.addAll(stack.launcher("proxy-node", dir.resolve("node.properties")));
    var builder =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile());
    builder.environment().putAll(world.internet().settings());
    builder.environment().put("POSTERN_JAVA_OPTS", Stack.NATIVE ? "" : "-XX:TieredStopAtLevel=1");
    process = Unchecked.get(builder::start);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .until(() ->
            !process.isAlive()
                || stack.api().get("http://127.0.0.1:9444/q/health/ready").status() == 200);
    assertThat(process.isAlive()).as(log()).isTrue();
  }

  /** A new box that is on this node. Boxes go to the node with the fewest. */
  Box hosting(Supplier<Box> create) {
    Box box = create.get();
    return Files.exists(dir.resolve("state/sandboxes").resolve(box.id())) ? box : hosting(create);
  }

  /** Asks the stack's own node for a snapshot's files, with this node's certificate. */
  Result askForCopy(String snapshot) {
    String script =
        """
        name=$(openssl x509 -in "$1/tls/proxy-node/tls.crt" -noout -ext subjectAltName | sed -n 's/.*DNS://p')
        grpcurl -cacert "$0/ca.crt" -cert "$0/tls.crt" -key "$0/tls.key" -authority "$name" -import-path "$2" \
          -proto snapshots.proto -d '{"id": "%s"}' 127.0.0.1:%d postern.NodeSnapshots/Copy
        """
            .formatted(snapshot, stack.port("proxy-node"));
    return Host.run(
        "bash",
        "-c",
        TestTools.script(script),
        dir + "/tls",
        stack.home().toString(),
        Stack.CHECKOUT + "/proto/src/main/proto");
  }

  String log() {
    return Host.read(dir.resolve("log"));
  }

  @Override
  public void close() {
    try {
      stack.api().boxes().forEach(Box::delete);
    } finally {
      process.destroyForcibly().onExit().join();
      stack.query("update node set seen_at = 'epoch' where address = '127.0.0.1:9443'");
    }
  }
}
