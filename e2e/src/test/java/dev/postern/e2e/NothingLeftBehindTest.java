package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A failed create, like a delete, leaves no row, Vault entry, file, mount or process. */
class NothingLeftBehindTest extends EndToEnd {
  private static final String REQUEST =
      """
      {"name": "doomed", "timeout": %d, "proxy_config": {"rules": [{
        "name": "api", "match_hosts": ["api.test"], "headers": [
          {"name": "X-Opaque", "type": "opaque", "value": "kept in Vault"},
          {"name": "X-Stored", "type": "workspace_secret", "value": "{%s}"}]}]}}
      """;

  NothingLeftBehindTest() {
    api.putSecret("STORED", newSecret());
  }

  @Test
  void afterADelete() {
    List<String> before = traces();
    Box box = api.create(REQUEST.formatted(30, "STORED"));
    assertThat(tracesSince(before))
        .map(trace -> trace.split(" ", -1)[0])
        .contains("row", "vault", "file", "mount", "process");

    box.delete();

    assertNothingSince(before);
  }

  @Test
  void whenASecretIsMissing() {
    List<String> before = traces();

    Api.Reply reply = api.send("POST", Api.BOXES, REQUEST.formatted(30, "NEVER_STORED"));

    assertThat(reply.status()).isEqualTo(422);
    assertThat(reply.body()).contains("NEVER_STORED");
    assertNothingSince(before);
  }

  @Test
  void whenTheNameIsTaken() {
    Box first = api.create("{\"name\": \"doomed\"}");
    List<String> before = traces();

    Api.Reply reply = api.send("POST", Api.BOXES, REQUEST.formatted(30, "STORED"));

    assertThat(reply.status()).isEqualTo(409);
    assertNothingSince(before);
    assertThat(first.run("echo unharmed").output()).isEqualTo("unharmed");
  }

  @Test
  void whenTheNodeAnswersTooLate() {
    List<String> before = traces();

    signalTheNode("STOP");
    try {
      assertThat(api.send("POST", Api.BOXES, REQUEST.formatted(1, "STORED")).status())
          .isEqualTo(408);
    } finally {
      signalTheNode("CONT");
    }

    assertNothingSince(before);
  }

  private static void signalTheNode(String signal) {
    Host.run("bash", "-c", "kill -s " + signal + " " + stack.pid("proxy-node")).output();
  }

  private static void assertNothingSince(List<String> before) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .untilAsserted(() -> assertThat(tracesSince(before)).isEmpty());
  }

  private static List<String> tracesSince(List<String> before) {
    return traces().stream().filter(trace -> !before.contains(trace)).toList();
  }

  private static List<String> traces() {
    var traces = new ArrayList<String>();
    // A row by its first column, since a node's row changes with each heartbeat.
    stack
        .dumpDatabase()
        .lines()
        .filter(line -> line.contains("\t"))
        .forEach(row -> traces.add("row " + row.substring(0, row.indexOf('\t'))));
    vaultEntries("postern/metadata/").forEach(path -> traces.add("vault " + path));
    Host.run("find", stack.home().resolve("node").toString(), "-maxdepth", "2")
        .stdout()
        .lines()
        .forEach(file -> traces.add("file " + file));
    Host.run("sh", "-c", "cat /proc/[0-9]*/mountinfo")
        .stdout()
        .lines()
        .forEach(mount -> traces.add("mount " + mount));
    ProcessHandle.allProcesses()
        .filter(process -> !process.info().command().orElse("").endsWith("postgres"))
        .forEach(process -> traces.add("process " + process + " " + process.info().command()));
    return traces;
  }

  private static Stream<String> vaultEntries(String path) {
    if (!path.endsWith("/")) {
      return Stream.of(path);
    }
    return stack
        .vault(stack.vaultRootToken(), "list", path)
        .stdout()
        .lines()
        .skip(2) // The table's heading.
        .flatMap(name -> vaultEntries(path + name));
  }
}
