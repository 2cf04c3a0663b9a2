package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A Docker engine or a cluster, in this JVM's own namespaces, and the internet beside it. */
final class Platform {
  final Path dir = Unchecked.get(() -> Files.createTempDirectory("postern-"));
  final Internet internet = new Internet(dir);

  private final String secret = "sk-" + UUID.randomUUID();
  private final Origin origin = internet.https("api.test");

  /** Runs a script at the checkout's top, with the functions of {@code e2e/platforms}. */
  String sh(String script) {
    String prelude = "cd \"$0\"; source e2e/platforms/common.sh; source e2e/platforms/cluster.sh\n";
    return Host.run(
            Map.of("INTERNET", dir.toString()),
            List.of("bash", "-euo", "pipefail", "-c", prelude + script, Stack.CHECKOUT.toString()))
        .output();
  }

  /** Follows the {@code export} lines that the platform showed its user. */
  Api apiFrom(String instructions) {
    String exports =
        instructions
            .lines()
            .filter(line -> line.strip().startsWith("export "))
            .collect(joining("\n"));
    List<String> values =
        sh(exports + "\nprintenv LANGSMITH_ENDPOINT LANGSMITH_API_KEY").lines().toList();
    return new Api(values.get(0), values.get(1));
  }

  /** A new box that holds the file {@code /root/work}, and uses a key. */
  Box workingBox(Api api) {
    Box made = api.boxAuthorizedFor("api.test", secret);
    var box = new Box(api, made.id(), made.name(), "/v2/sandboxes/" + made.id());
    box.run("echo kept > /root/work").output();
    assertWorks(box);
    return box;
  }

  void assertWorks(Box box) {
    int before = origin.requests().size();
    assertThat(box.run("cat /root/work; curl -sS https://api.test").output()).isEqualTo("kept\nok");
    assertThat(origin.requests()).hasSize(before + 1);
    assertThat(origin.requests().getLast().header("Authorization")).isEqualTo(secret);
  }

  /** Each of these takes one of the node's privileges. */
  void assertTheNodeHasWhatItNeeds(Api api, Map<String, String> env) {
    Clients.javaScript(api, "in-a-container.js", env);
  }

  void close() {
    sh("remove_cgroups; rm -rf \"$INTERNET\"");
  }
}
