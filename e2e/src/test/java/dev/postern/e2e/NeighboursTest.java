package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One sandbox's abuse costs the others no request, and is answered with the name of its limit. */
class NeighboursTest extends EndToEnd {
  private static final Buffer CHUNK = Buffer.buffer(new byte[64 << 10]);

  /** The node's heap, as much again for its buffers, and half of that for TLS and the JVM. */
  private static final int MAX_MEBIBYTES = 1_280;

  private final Witness witness = new Witness(api, internet);

  /** Sandboxes take the event loops in turn, so one of these shares the abuser's. */
  private final List<Traffic> neighbours =
      IntStream.range(0, Runtime.getRuntime().availableProcessors())
          .mapToObj(
              number -> Traffic.from(witness.box("neighbour" + number), Duration.ofMillis(200)))
          .toList();

  private final long node = stack.pid("proxy-node");

  @AfterEach
  void theNeighboursAndTheNodeAreUnharmed(TestInfo test) {
    assertThat(ProcessHandle.of(node)).isPresent();
    Duration slowest =
        neighbours.stream()
            .map(each -> each.assertUnharmed().slowest())
            .max(Comparator.naturalOrder())
            .orElseThrow();
    long peak = Usage.takePeakMebibytes(stack, "proxy-node");
    System.out.printf(
        "%s: the slowest request took %d ms; the node peaked at %d MiB%n",
        test.getDisplayName(), slowest.toMillis(), peak);
    assertThat(peak).isLessThan(MAX_MEBIBYTES);
    assertThat(witness.wrongs()).isEmpty();
    assertThat(stack.log("proxy-node")).doesNotContain("OutOf", "a fault in the proxy");
  }

  @Test
  void stalledDownloads() {
    aFloodOf("streamed_downloads", "short of buffers");
  }

  @ParameterizedTest
  @Tag("full")
  @CsvSource({
    "connections, connections to and from the proxy",
    "handshakes,",
    "hellos, short of buffers",
    "names, 4096 different hosts",
    "dns,",
    "resets, may reset 5000 streams in 10 s",
    "streams, bytes of requests waiting in the proxy",
    "heads, limit_reached",
    "replies,",
    "unread_refusals,",
    "pipelines, bytes of requests waiting in the proxy",
    "downloads, short of buffers"
  })
  void aFloodOf(String kind, String limit) {
    internet.https("silent.test").answerUnrecorded(_ -> {});
    internet.http("silent.test", 80).answerUnrecorded(_ -> {});
    internet.https("stream.test").answerUnrecorded(NeighboursTest::answerEndlessly);
    internet.http("endless.test", 80).answerUnrecorded(NeighboursTest::answerEndlessly);
    internet.tcp(
        "wordy.test",
        80,
        socket ->
            socket
                .exceptionHandler(_ -> {})
                .write("HTTP/1.1 200 OK\r\n" + "a:\r\n".repeat(60_000)));
    Box abuser =
        api.box(
            """
            {"access_control": {"deny_list": ["*.denied.test"]},
             "rules": [{"name": "a", "match_hosts": ["silent.test", "stream.test"], "headers": [{"name": "A", "type": "plaintext", "value": "a"}]}]}
            """);
    abuser
        .upload(
            "/flood.py",
            Scripts.HTTP_2 + Host.read(Stack.CHECKOUT.resolve("e2e/src/test/clients/flood.py")))
        .ok();

    var flood =
        Together.start(() -> abuser.run("python3 /flood.py " + kind, Duration.ofMinutes(3)));

    if (limit != null) {
      await()
          .atMost(Duration.ofSeconds(60))
          .pollInterval(Duration.ofSeconds(1))
          .until(() ->
              abuser.events("decision=deny&sort_order=desc").toString().contains(limit)
                  || stack
                      .log("proxy-node")
                      .lines()
                      .anyMatch(line -> line.contains(abuser.id()) && line.contains(limit)));
    }
    abuser.upload("/enough", "").ok();
    flood.join().output();
    if (!kind.equals("names")) { // That limit lasts a minute.
      await().atMost(Duration.ofMinutes(1)).until(() -> abuser.status("https://plain.test") == 200);
    }
  }

  @Test
  @Tag("full")
  void aFloodOfOutput() {
    Box abuser = api.box();
    Supplier<Api.Reply> yes =
        () ->
            api.send(
                "POST",
                abuser.dataplaneUrl() + "/execute",
                "{\"command\": \"yes & yes >&2\", \"timeout\": 20}");

    var replies =
        Stream.generate(() ->
                Together.start(yes)
                    .thenApply(reply ->
                        reply.status() == 200
                            ? reply.json().getBoolean("truncated")
                            : reply.body()))
            .limit(300)
            .toList();

    assertThat(replies)
        .map(reply -> reply.join().toString())
        .anyMatch(reply -> reply.contains("limit of 256 commands"))
        .contains("true");
    assertThat(abuser.run("echo quiet").output()).isEqualTo("quiet");
    api.send("POST", abuser.path() + "/stop", "").ok();
    await()
        .untilAsserted(() ->
            assertThat(stack.home().resolve("node/sandboxes/" + abuser.id() + "/commands"))
                .isDirectoryNotContaining("glob:**.{out,err}"));
  }

  @Test
  @Tag("full")
  void forksAndAllocations() {
    assumeRoot("only root's sandboxes have cgroups");
    Box forker = api.box();
    Box glutton = api.create("{\"mem_bytes\": 134217728}");

    assertThat(glutton.python("hoard = b'x' * (1 << 30)").stderr())
        .contains("mem_bytes is 128 MiB");
    assertThat(
            forker
                .python("import subprocess\nwhile True: subprocess.Popen(['sleep', '600'])")
                .stderr())
        .contains("limit of 4096 processes");
    var _ =
        Together.start(() ->
            api.send(
                "POST",
                forker.dataplaneUrl() + "/execute",
                "{\"command\": \"bomb() { bomb | bomb & }; bomb 2>/dev/null\"}"));
    witness.awaitMoreRequests();
    assertThat(api.box().run("echo unharmed").output()).isEqualTo("unharmed");
  }

  @Test
  @Tag("full")
  void writesWithoutEnd() {
    Box abuser = api.create("{\"fs_capacity_bytes\": 268435456}");

    Api.Reply reply =
        api.send(
            "POST", abuser.dataplaneUrl() + "/execute", "{\"command\": \"cat /dev/zero >/big\"}");

    assertThat(reply.body()).contains("over its fs_capacity_bytes of 256 MiB");
    witness.awaitMoreRequests();
  }

  private static void answerEndlessly(HttpServerRequest request) {
    HttpServerResponse reply = request.response().setChunked(true).exceptionHandler(_ -> {});
    fill(reply.drainHandler(_ -> fill(reply)));
  }

  private static void fill(HttpServerResponse reply) {
    while (!reply.closed() && !reply.writeQueueFull()) {
      reply.write(CHUNK);
    }
  }
}
