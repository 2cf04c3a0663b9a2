package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every connection and request leaves an event. */
class EgressLogTest extends EndToEnd {
  private final String secret = newSecret();
  private final Box box = api.boxAuthorizedFor("api.test", secret);

  @BeforeEach
  void serve() {
    internet.https("api.test");
    internet.https("other.test");
    internet.tcp("db.test", 5432, socket -> socket.end(Buffer.buffer("hello")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--http1.1", "--http2"})
  void aRequestsEventHasNoQueryHeaderOrBody(String version) {
    box.run("curl -H 'X-Mine: private' -d private 'https://api.test/a\"b?q=private' " + version)
        .output();

    JsonObject event = awaitEvents(1).getFirst();
    assertThat(event.getMap())
        .contains(
            entry("host", "api.test"),
            entry("port", 443),
            entry("method", "POST"),
            entry("path", "/a\"b"),
            entry("decision", "allow"),
            entry("reason", "not_in_deny_list"),
            entry("rule", "test"),
            entry("status", 200),
            entry("bytes_sent", 7),
            entry("bytes_received", 2));
    assertThat(event.getInstant("time")).isBetween(Instant.now().minusSeconds(60), Instant.now());
    assertThat(event.getDouble("duration_ms")).isPositive();
    assertThat(linesOfTheBox()).singleElement().returns("/a\"b", line -> line.getString("path"));
    assertThat(event.encode() + linesOfTheBox()).doesNotContain("private", secret);
  }

  @Test
  void soDoesEachConnectionThatCarriesNoRequestThatWeRead() {
    box.run("curl https://other.test/unseen").output();
    awaitEvents(1);
    box.run("curl db.test:5432");
    awaitEvents(2);
    box.run(
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=own -keyout k -out own.pem; curl --cacert own.pem --capath /mnt https://api.test");
    awaitEvents(3);
    box.run("curl https://no-address.test");

    assertThat(awaitEvents(4))
        .map(EgressLogTest::summary)
        .containsExactly(
            "allow other.test:443 not_in_deny_list null",
            "deny db.test:5432 port_closed null",
            "deny api.test:443 certificate_refused null",
            "allow no-address.test:443 dns_failed 502");
    assertThat(box.events("").getFirst().getLong("bytes_received")).isGreaterThan(500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--http1.1", "--http2"})
  void aRequestThatIsCutLeavesOneEventWhichSaysWhoCutIt(String version) {
    internet.closeServers();
    Origin origin =
        internet
            .https("api.test")
            .answer(request -> request.response().setChunked(true).write("begun\n"));

    box.run("curl -m 1 https://api.test " + version);
    awaitEvents(1);
    var cut = CompletableFuture.runAsync(() -> box.run("curl https://api.test " + version));
    await().until(() -> origin.requests().size() == 2);
    box.patch("{\"access_control\": {\"allow_list\": []}}").ok();
    cut.join();
    box.run("printf '\\026\\003\\001\\000\\001x' >/dev/tcp/api.test/443");

    assertThat(awaitEvents(3))
        .map(event -> event.getString("method") + " " + event.getString("reason"))
        .containsExactly("GET not_in_deny_list", "GET not_in_allow_list", "null not_in_allow_list");
  }

  @Test
  void itIsFilteredAndPagedBothWaysAndOutlastsAStop() {
    box.run("curl https://api.test/[1-3]; curl db.test:5432");
    awaitEvents(4);
    api.send("POST", box.path() + "/stop", "").ok();

    assertThat(ids("decision=DENY")).containsExactly(4L);
    assertThat(ids("host=API.test.")).containsExactly(1L, 2L, 3L);
    assertThat(ids("host=*.test&cursor=1&page_size=2")).containsExactly(2L, 3L);
    assertThat(ids("sort_order=desc&cursor=4&limit=2")).containsExactly(3L, 2L);
    assertThat(api.get(box.path() + "/egress?page_size=3").json().getString("next_cursor"))
        .isEqualTo("3");
    assertThat(api.get(box.path() + "/egress?hots=a.test").status()).isEqualTo(422);
    assertThat(box.explain("GET", "https://api.test").getString("rule")).isEqualTo("test");
    assertThat(box.status()).isEqualTo("stopped");

    box.run("curl https://api.test").output();
    assertThat(ids("cursor=4")).containsExactly(5L);
  }

  @Test
  @Timeout(60)
  void theLiveStreamGoesOnFromAnIdAndEndsWithTheBox() throws Exception {
    box.run("curl https://api.test/{seen,missed}").output();
    var request =
        HttpRequest.newBuilder(URI.create(api.endpoint() + box.path() + "/egress"))
            .headers("X-Api-Key", api.key(), "Accept", "text/event-stream", "Last-Event-ID", "1");
    try (var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      var reply = client.send(request.build(), BodyHandlers.ofLines());
      Iterator<String> paths =
          reply
              .body()
              .filter(line -> line.startsWith("data: "))
              .map(line -> new JsonObject(line.substring(6)).getString("path"))
              .iterator();

      assertThat(reply.headers().firstValue("Content-Type")).contains("text/event-stream");
      assertThat(paths.next()).isEqualTo("/missed");
      box.run("curl https://api.test/live").output();
      assertThat(paths.next()).isEqualTo("/live");
      box.delete();
      assertThat(paths).isExhausted();
    }
    assertThat(stack.log("sandbox-api")).doesNotContain("api.egress");
  }

  @Test
  @Tag("full")
  void theLiveStreamOfABoxWithNoFilesEndsWithItToo() throws Exception {
    Box empty = api.create("{\"persistent\": false}");
    api.send("POST", empty.path() + "/stop", "").ok();
    var request =
        HttpRequest.newBuilder(URI.create(api.endpoint() + empty.path() + "/egress"))
            .headers("X-Api-Key", api.key(), "Accept", "text/event-stream");
    try (var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        Stream<String> lines = client.send(request.build(), BodyHandlers.ofLines()).body()) {
      empty.delete();

      assertThat(lines.filter(":"::equals).limit(12).count())
          .as("signs of life, 3 s apart")
          .isBetween(1L, 11L);
    }
  }

  @Test
  void theSuggestedListAllowsWhatWasReachedAndNothingElse() {
    box.patch("{\"access_control\": {\"allow_list\": [\"*.test\", \"*.test:5432\"]}}").ok();
    String work =
        "curl https://other.test https://api.test https://api.test; cat </dev/tcp/db.test/5432";
    box.run(work + "; curl https://no-address.test https://denied.example");

    JsonArray list =
        api.get(box.path() + "/egress/suggestion").ok().json().getJsonArray("allow_list");

    assertThat(list).containsExactly("api.test", "db.test:5432", "other.test");
    box.patch(JsonObject.of("access_control", JsonObject.of("allow_list", list)).encode()).ok();
    assertThat(box.run(work).output()).isEqualTo("okokokhello");
  }

  @Test
  @Tag("full")
  void aFloodIsCountedAndFillsNeitherTheDiskNorTheOperatorsLog() {
    box.run("curl -sZ --fail https://api.test/" + "x".repeat(600) + "[1-6000] >/dev/null").output();

    long dropped = api.get(box.path() + "/egress").json().getLong("dropped");
    assertThat(box.events("sort_order=desc").getFirst().getLong("id")).isEqualTo(6_000);
    assertThat(dropped).isPositive().isEqualTo(box.events("").getFirst().getLong("id") - 1);
    assertThat(
            Host.run(
                    "find",
                    stack.home() + "/node/sandboxes/" + box.id() + "/egress",
                    "-size",
                    "+1400k",
                    "-o",
                    "-name",
                    "1")
                .output())
        .isEmpty();

    box.delete();
    List<JsonObject> lines = linesOfTheBox();
    long shown = lines.stream().filter(line -> line.containsKey("id")).count();
    assertThat(shown).isBetween(1_000L, 2_000L);
    assertThat(
            lines.stream().mapToLong(line -> Long.parseLong(line.getString("left_out", "0"))).sum())
        .isEqualTo(6_000 - shown);
  }

  private List<JsonObject> linesOfTheBox() {
    return stack.lines("egress", "postern.egress").stream()
        .filter(line -> line.getString("sandbox").equals(box.id()))
        .toList();
  }

  private List<JsonObject> awaitEvents(int count) {
    return await().until(() -> box.events(""), events -> events.size() >= count);
  }

  private List<Long> ids(String query) {
    return box.events(query).stream().map(event -> event.getLong("id")).toList();
  }

  private static String summary(JsonObject event) {
    return "%s %s:%d %s %s"
        .formatted(
            event.getValue("decision"),
            event.getValue("host"),
            event.getInteger("port"),
            event.getValue("reason"),
            event.getValue("status"));
  }
}
