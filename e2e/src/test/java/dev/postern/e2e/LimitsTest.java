package dev.postern.e2e;

import static dev.postern.e2e.SnapshotCalls.REGISTRIES;
import static dev.postern.e2e.SnapshotCalls.SNAPSHOTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.postern.e2e.Api.Reply;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Each limit of the REST API is reached, and passed by one. The services exit if their 512 MiB run
 * out. JSON here has single quotes, which are swapped as it is sent.
 */
@Tag("full")
class LimitsTest extends EndToEnd {
  private static final int MIB = 1 << 20;
  private static final Duration SDK_TIMEOUT = Duration.ofSeconds(10);
  private static final String WORKSPACES = "/api/v1/operator/workspaces";

  private final String workspace =
      call(stack.operator(), "POST", WORKSPACES, "{'name': 'w%s'}".formatted(System.nanoTime()))
          .ok()
          .json()
          .getString("id");
  private final Api own = new Api(api.endpoint(), newKey("").ok().json().getString("key"));
  private final Box box = own.box();
  private final List<Socket> sockets = new ArrayList<>();

  @AfterEach
  void emptyTheWorkspace() throws IOException {
    hangUp();
    stack.query(
        "delete from snapshot where name ~ '^filler'; delete from registry where name ~ '^filler'");
    stack.query(
        "update snapshot set status = 'DELETED', due_at = now() where workspace_id = '%s'"
            .formatted(workspace));
    for (String id :
        stack
            .query("select id from sandbox where workspace_id = '%s'".formatted(workspace))
            .lines()
            .toList()) {
      own.send("DELETE", Api.BOXES + "/" + id, "");
    }
  }

  @TestFactory
  Stream<DynamicTest> ofABox() {
    return Stream.of(
        limit("body", 16 * MIB, 413, "16 MiB", n -> create("'x': '" + x(n - 9) + "'")),
        limit("tokens", 1_000_000, n -> create("'x': [" + each(n - 5, _ -> "0") + "]")),
        limit(
            "top-level keys",
            499_999,
            422,
            "1000000 tokens",
            n -> create(each(n, i -> "'k" + i + "': 0"))),
        limit(
            "depth", 32, n -> create("'x': " + "[".repeat((int) n - 1) + "]".repeat((int) n - 1))),
        limit("JSON key", 1_000, n -> create("'" + x(n) + "': 0")),
        limit("name", 63, n -> create("'name': '" + x(n) + "'")),
        limit("timeout", 3_600, n -> create("'timeout': " + n)),
        limit("vcpus", 64, n -> create("'vcpus': " + n)),
        limit("millicores", 64_000, n -> create("'cpu_millicores': " + n)),
        limit("memory", 64L << 30, n -> create("'mem_bytes': " + n)),
        limit("disk", 16L << 40, n -> create("'fs_capacity_bytes': " + n)),
        limit("variables", 1_000, n -> create("'env_vars': " + map(n, 1))),
        limit("variable", 65_536, n -> create("'env_vars': " + map(1, n))),
        limit("variable's name", 256, n -> create("'env_vars': {'" + x(n) + "': ''}")),
        limit(
            "all variables",
            2 * MIB,
            n ->
                create(
                    "'env_vars': {%s, 'z': '%s'}"
                        .formatted(
                            each(32, i -> "'%04d': '%s'".formatted(i, x(65_000))),
                            x(n - 32 * 65_004 - 1)))),
        limit("labels", 128, n -> create("'labels': " + map(n, 1))),
        limit("label", 1_024, n -> create("'labels': " + map(1, n))),
        limit("label's key", 256, n -> create("'labels': {'" + x(n) + "': ''}")),
        limit("work_dir", 4_095, n -> create("'run_config': {'work_dir': '/" + x(n - 1) + "'}")),
        limit(
            "batch",
            1_000,
            n ->
                post(
                    Api.BOXES + "/batch-delete",
                    "{'names': [" + each(n, i -> "'b" + i + "'") + "]}")),
        limit("page", 1_000, n -> get(Api.BOXES + "?page_size=" + n)),
        limit("request line", 16_384, 414, "", n -> get(Api.BOXES + "?label=" + x(n - 39))),
        limit("filters", 128, n -> get(Api.BOXES + "?" + "label=a&".repeat((int) n))),
        limit("egress page", 1_000, n -> get(box.path() + "/egress?page_size=" + n)),
        limit(
            "explained URL",
            16_384,
            n -> post(box.path() + "/explain", "{'url': 'https://a.test/" + x(n - 15) + "'}")),
        limit(
            "explained headers",
            100,
            n ->
                post(
                    box.path() + "/explain",
                    "{'url': 'https://a.test', 'headers': " + map(n, 1) + "}")));
  }

  @TestFactory
  Stream<DynamicTest> ofAProxyConfig() {
    return Stream.of(
        limit(
            "allow_list",
            100_000,
            n -> config("'access_control': {'allow_list': " + hosts(n) + "}")),
        limit(
            "deny_list", 100_000, n -> config("'access_control': {'deny_list': " + hosts(n) + "}")),
        limit("no_proxy", 100_000, n -> config("'no_proxy': " + hosts(n))),
        limit("regex", 1_000, n -> config("'no_proxy': ['~" + x(n) + "']")),
        limit(
            "regexes",
            20,
            422,
            "20000 instructions",
            n -> config("'no_proxy': [" + each(n, _ -> "'~" + x(998) + "'") + "]")),
        limit(
            "regexes that swell",
            1,
            422,
            "20000 instructions",
            n ->
                config(
                    "'no_proxy': [" + each(n == 1 ? 1 : 100_000, _ -> "'~(a{1000}){19}'") + "]")),
        limit(
            "rules",
            1_000,
            n ->
                config(
                    "'rules': ["
                        + each(n, i -> "{'name': 'r" + i + "', 'match_hosts': ['a.test']}")
                        + "]")),
        limit(
            "rule's name",
            256,
            n -> config("'rules': [{'name': '" + x(n) + "', 'match_hosts': ['a.test']}]")),
        limit(
            "match_hosts",
            1_000,
            n -> config("'rules': [{'name': 'r', 'match_hosts': " + hosts(n) + "}]")),
        limit(
            "match_paths",
            1_000,
            n -> rule("'match_paths': [" + each(n, i -> "'/" + i + "'") + "]")),
        limit(
            "match_methods", 1_000, n -> rule("'match_methods': [" + each(n, _ -> "'GET'") + "]")),
        limit("path", 2_048, n -> rule("'match_paths': ['/" + x(n - 1) + "']")),
        limit("headers", 64, n -> rule("'headers': " + headers(n, "plaintext", _ -> "v"))),
        limit("header", 16_384, n -> rule("'headers': " + headers(1, "plaintext", _ -> x(n)))),
        limit(
            "opaque values",
            16,
            422,
            "256 KiB",
            n -> rule("'headers': " + headers(n, "opaque", _ -> x(16_200)))),
        limit("description", 1_024, n -> config("'description': '" + x(n) + "'")),
        limit("callbacks", 100, n -> callbacks(n, "", 0)),
        limit("callback's URL", 2_048, n -> callbacks(1, x(n - 15), 0)),
        limit("callback's headers", 64, n -> callbacks(1, "", n)));
  }

  @TestFactory
  Stream<DynamicTest> ofCommandsAndFiles() {
    return Stream.of(
        limit(
            "body",
            2 * MIB,
            413,
            "2 MiB",
            n -> inBox("execute", "'command': ':', 'x': '" + x(n - 25) + "'")),
        limit("command", 131_071, n -> inBox("execute", "'command': '#" + x(n - 1) + "'")),
        limit(
            "arguments",
            10_000,
            n -> inBox("execute", "'command': [" + each(n, _ -> "'true'") + "]")),
        limit("timeout", 604_800, n -> inBox("execute", "'command': ':', 'timeout': " + n)),
        limit(
            "path",
            4_095,
            n ->
                get(
                    box.dataplaneUrl()
                        + "/download?path="
                        + "/".repeat((int) n - 10)
                        + "etc/passwd")),
        limit(
            "glob",
            1_024,
            n ->
                inBox(
                    "glob",
                    "'path': '/tmp', 'pattern': '" + "a/".repeat(511) + x(n - 1_022) + "'")),
        limit("grep", 4_096, n -> inBox("grep", "'path': '/tmp', 'pattern': '" + x(n) + "'")),
        limit(
            "braces",
            64,
            400,
            "64",
            n -> inBox("glob", "'path': '/tmp', 'pattern': '{" + each(n, i -> "a" + i) + "}'")));
  }

  @TestFactory
  Stream<DynamicTest> ofSecrets() {
    return Stream.of(
        limit("key", 128, n -> post(Api.SECRETS, "[{'key': '" + x(n) + "', 'value': 'v'}]")),
        limit("value", 65_536, n -> post(Api.SECRETS, "[{'key': 'a', 'value': '" + x(n) + "'}]")),
        limit(
            "hosts",
            256,
            n ->
                post(
                    Api.SECRETS,
                    "[{'key': 'b', 'value': 'v', 'configs': ["
                        + each(n, i -> "{'host_pattern': 'h" + i + ".test'}")
                        + "]}]")),
        limit("in a call", 100, n -> secrets(0, n)),
        limit(
            "in a workspace",
            1_000,
            n -> {
              IntStream.range(1, n == 1_000 ? 9 : 0).forEach(i -> secrets(100 * i, 100).ok());
              return secrets(900, n - 903);
            }),
        limit(
            "in a config",
            256,
            n ->
                rule(
                    "'headers': "
                        + headers(1, "workspace_secret", _ -> each(n, i -> "{s" + i + "}")))));
  }

  @TestFactory
  Stream<DynamicTest> ofSnapshotsRegistriesAndKeys() {
    return Stream.of(
        limit("name", 255, n -> snapshot("'name': '" + x(n) + "'")),
        limit("tag", 128, n -> snapshot("'name': 'a', 'tag': '" + x(n) + "'")),
        limit("description", 1_024, n -> snapshot("'name': 'b', 'description': '" + x(n) + "'")),
        limit(
            "builds",
            16,
            429,
            "16",
            n -> {
              fillSnapshots(n - 1, "BUILDING", "{}");
              return snapshot("'name': 'c'");
            }),
        limit(
            "snapshots",
            10_000,
            429,
            "10000",
            n -> {
              fillSnapshots(n - 1, "FAILED", "{}");
              return snapshot("'name': 'd'");
            }),
        limit("registry's name", 255, n -> registry(x(n), "u", "p")),
        limit("username", 1_024, n -> registry("u", x(n), "p")),
        limit("password", 32_768, n -> registry("p", "u", x(n))),
        limit(
            "registries",
            1_000,
            429,
            "1000",
            n -> {
              fill(
                  "registry",
                  n - 1,
                  "name, url, created_by, updated_by, created_at, updated_at",
                  "'filler' || i, 'a.test', w, w, now(), now()");
              return registry("last" + n, "u", "p");
            }),
        limit(
            "workspace's name",
            32,
            n ->
                call(
                    stack.operator(),
                    "POST",
                    WORKSPACES,
                    "{'name': '" + UUID.randomUUID().toString().substring(0, (int) n) + "'}")),
        limit("key's name", 256, n -> newKey(x(n))),
        limit(
            "keys",
            1_000,
            409,
            "1000",
            n -> {
              fill("api_key", n - 1, "sha256", "gen_random_uuid()");
              return newKey("");
            }));
  }

  @Test
  void aSearchGivesTenThousandMatchesAndSaysIfThereAreMore() {
    for (int lines : List.of(10_000, 10_001)) {
      box.run("yes | head -%d > /tmp/lines".formatted(lines)).output();
      JsonObject found =
          inBox("grep", "'path': '/tmp/lines', 'pattern': 'y', 'limit': 20000").ok().json();

      assertThat(found.getJsonArray("matches").size()).isEqualTo(10_000);
      assertThat(found.getBoolean("truncated")).isEqualTo(lines > 10_000);
    }
  }

  @Test
  void aSocketTakesAMessageOfTwoMebibytes() {
    int rest = 2 * MIB - "{'type':'execute','command':':','x':''}".length();

    assertThat(CommandSocket.execute(box, ":", "x", x(rest)).finish()).isEqualTo("||0");
    assertThat(CommandSocket.execute(box, ":", "x", x(rest + 1)).finish()).contains("1009");
  }

  @Test
  void aBoxHasSixteenLiveStreams() throws IOException {
    String request = "GET " + box.path() + "/egress";
    for (int i = 0; i < 16; i++) {
      assertThat(statusOf(open(request, "Accept: text/event-stream", ""))).isEqualTo(200);
    }
    Socket refused = open(request, "Accept: text/event-stream\r\nConnection: close", "");

    assertThat(new String(refused.getInputStream().readAllBytes(), UTF_8))
        .contains(" 429 ", "at most 16");
    hangUp();
    await()
        .atMost(Duration.ofSeconds(20))
        .until(() -> statusOf(open(request, "Accept: text/event-stream", "")) == 200);
  }

  @Test
  void manyOfTheLargestCreatesAndGetsAtOnceAreServedOrAskedToWait() {
    String paths = each(1_000, i -> "'/%012d'".formatted(i));
    String rules =
        each(
            988,
            i ->
                "{'name': 'r%d', 'match_hosts': ['a.test'], 'match_paths': [%s]}"
                    .formatted(i, paths));
    byte[] body =
        ("{'proxy_config': {'rules': [" + rules + "]}}").replace('\'', '"').getBytes(UTF_8);

    assertServedOrAskedToWait(64, 201, "POST " + Api.BOXES, body);
    assertServedOrAskedToWait(
        64, 200, "GET " + Api.BOXES + "/" + own.boxes().getFirst().id(), new byte[0]);
  }

  @Test
  void manyOfTheLargestListingsAtOnceAreServedOrAskedToWait() {
    fillSnapshots(1_000, "FAILED", map(128, 120).replace('\'', '"'));

    assertThat(get(SNAPSHOTS).body()).contains("page_size", "16 MiB");
    assertServedOrAskedToWait(64, 200, "GET " + SNAPSHOTS + "?page_size=1000", new byte[0]);
  }

  @Test
  void manyCommandsAtOncePrintWhatJsonEscapesSixfold() {
    Result alone = box.run("head -c 8M /dev/zero; head -c 8388609 /dev/zero >&2");
    String execute = "POST " + URI.create(box.dataplaneUrl()).getPath() + "/execute";

    assertThat(alone.stdout().length()).isEqualTo(8 * MIB);
    assertThat(alone.stderr().substring(8 * MIB))
        .isEqualTo("\npostern: stderr was cut at 8388608 bytes\n");
    assertServedOrAskedToWait(
        64, 200, execute, "{\"command\": \"head -c 8M /dev/zero\"}".getBytes(UTF_8));
  }

  @Test
  void slowClientsShutNoOneOutAndWhatTheyHeldIsFreed() throws IOException {
    String large = "{'x': '" + x(4 * MIB) + "'}";
    for (int i = 0; i < 200; i++) {
      open("POST " + Api.BOXES, "Content-Length: " + 16 * MIB, "{");
    }
    call(own, "POST", Api.BOXES, large).ok();

    for (int i = 0; i < 64; i++) {
      open("POST " + Api.BOXES, "Content-Length: " + 16 * MIB, " ".repeat(i < 8 ? 15 * MIB : MIB));
    }
    create("").ok();
    call(api, "POST", Api.BOXES, large).ok();

    hangUp();
    await().atMost(SDK_TIMEOUT).until(() -> create("'x': '" + x(15 * MIB) + "'").status() == 201);
  }

  @Test
  void anUnreadAnswerShutsNoOneOutAndNoTransferOutlastsAMinute() throws IOException {
    fillSnapshots(1_000, "FAILED", map(128, 120).replace('\'', '"'));
    String listing = "GET " + SNAPSHOTS + "?page_size=1000";
    assertThat(statusOf(open(listing, "Accept: */*", ""))).isEqualTo(200);

    assertThat(statusOf(open(listing, "Accept: */*", ""))).isEqualTo(429);
    call(api, "POST", Api.BOXES, "{'x': '" + x(MIB) + "'}").ok();
    hangUp();
    await().atMost(SDK_TIMEOUT).until(() -> statusOf(open(listing, "Accept: */*", "")) == 200);

    Socket dripping = open("POST " + Api.BOXES, "Content-Length: 1000", "{");
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> {
          dripping.getOutputStream().write(' ');
          return dripping.getInputStream().available() > 0;
        });
    assertThat(statusOf(dripping)).isEqualTo(408);
    await().atMost(SDK_TIMEOUT).until(() -> statusOf(open(listing, "Accept: */*", "")) == 200);
  }

  private DynamicTest limit(String name, long most, LongFunction<Reply> call) {
    return limit(name, most, 422, Long.toString(most), call);
  }

  private DynamicTest limit(
      String name, long most, int status, String words, LongFunction<Reply> call) {
    return DynamicTest.dynamicTest(
        name,
        () -> {
          assertThat(call.apply(most).ok().status()).as(name).isLessThan(300);
          String before = state();

          Reply refusal = call.apply(most + 1);

          assertThat(refusal.status()).as(name).isEqualTo(status);
          assertThat(refusal.body()).as(name).contains(words);
          assertThat(state()).as(name).isEqualTo(before);
        });
  }

  private String state() {
    return get(Api.SECRETS).ok().body()
        + stack.query(
            """
            select (select array_agg((id, revision) order by id) from sandbox where workspace_id = w),
              (select count(*) from workspace), (select count(*) from api_key where workspace_id = w),
              (select count(*) from registry where workspace_id = w),
              (select count(*) from snapshot where workspace_id = w and name !~ '^filler')
            from cast('%s' as uuid) w
            """
                .formatted(workspace));
  }

  /** Sends one request many times at once, and discards the answers as they come. */
  private void assertServedOrAskedToWait(int clients, int success, String request, byte[] body) {
    Supplier<Integer> send =
        () ->
            Unchecked.get(() -> {
              try (Socket socket =
                  connect(request, "Connection: close\r\nContent-Length: " + body.length)) {
                socket.setSoTimeout(120_000);
                socket.getOutputStream().write(body);
                int status = statusOf(socket);
                socket.getInputStream().transferTo(OutputStream.nullOutputStream());
                return status;
              }
            });

    assertThat(Together.get(nCopies(clients, send))).contains(success).isSubsetOf(success, 429);
    assertThat(send.get()).isEqualTo(success);
    assertThat(box.run("echo alive").output()).isEqualTo("alive");
  }

  private Socket open(String request, String headers, String body) throws IOException {
    Socket socket = connect(request, headers);
    sockets.add(socket);
    socket.getOutputStream().write(body.getBytes(UTF_8));
    return socket;
  }

  private Socket connect(String request, String headers) throws IOException {
    URI at = URI.create(own.endpoint());
    var socket = new Socket(InetAddress.getLoopbackAddress(), at.getPort());
    socket.setSoTimeout((int) SDK_TIMEOUT.toMillis());
    socket
        .getOutputStream()
        .write(
            "%s HTTP/1.1\r\nHost: %s\r\nX-Api-Key: %s\r\n%s\r\n\r\n"
                .formatted(request, at.getAuthority(), own.key(), headers)
                .getBytes(UTF_8));
    return socket;
  }

  private static int statusOf(Socket socket) throws IOException {
    return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
  }

  private void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private static Reply call(Api client, String method, String path, String json) {
    long start = System.nanoTime();
    Reply reply = client.send(method, path, json.replace('\'', '"'));
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .as(method + " " + path)
        .isLessThan(SDK_TIMEOUT);
    return reply;
  }

  private Reply get(String path) {
    return call(own, "GET", path, "");
  }

  private Reply post(String path, String json) {
    return call(own, "POST", path, json);
  }

  private Reply create(String fields) {
    return post(Api.BOXES, "{" + fields + "}");
  }

  private Reply inBox(String route, String fields) {
    return post(box.dataplaneUrl() + "/" + route, "{" + fields + "}");
  }

  private Reply config(String fields) {
    return call(own, "PATCH", box.path(), "{'proxy_config': {" + fields + "}}");
  }

  private Reply rule(String fields) {
    return config("'rules': [{'name': 'r', 'match_hosts': ['a.test'], " + fields + "}]");
  }

  private Reply callbacks(long count, String path, long headers) {
    String one =
        "{'match_hosts': ['a.test'], 'ttl_seconds': 60, 'url': 'https://b.test/%s', 'request_headers': %s}"
            .formatted(path, headers(headers, "plaintext", _ -> "v"));
    return config("'callbacks': [" + each(count, _ -> one) + "]");
  }

  private Reply secrets(int first, long count) {
    return post(
        Api.SECRETS, "[" + each(count, i -> "{'key': 's" + (first + i) + "', 'value': 'v'}") + "]");
  }

  /** A capture, since that needs no registry. */
  private Reply snapshot(String fields) {
    return post(box.path() + "/snapshot", "{" + fields + "}");
  }

  private Reply registry(String name, String user, String password) {
    return post(
        REGISTRIES,
        "{'name': '%s', 'url': 'a.test', 'username': '%s', 'password': '%s'}"
            .formatted(name, user, password));
  }

  private Reply newKey(String name) {
    return call(
        stack.operator(),
        "POST",
        WORKSPACES + "/" + workspace + "/keys",
        "{'scope': 'all', 'name': '" + name + "'}");
  }

  /** Once no real one is building, makes so many builds, or so many snapshots in all. */
  private void fillSnapshots(long total, String status, String labels) {
    stack.query("delete from snapshot where name ~ '^filler'");
    await()
        .atMost(SDK_TIMEOUT)
        .until(() -> get(SNAPSHOTS + "?status=building").json().getJsonArray("items").isEmpty());
    long real =
        status.equals("BUILDING")
            ? Long.parseLong(
                stack.query(
                    "select count(*) from snapshot where workspace_id = '%s'".formatted(workspace)))
            : 0;
    fill(
        "snapshot",
        total + real,
        "name, status, labels, run_config, fs_capacity_bytes, created_at, updated_at",
        "'filler' || i, '%s', '%s', '{\"envVars\": {}}', 1, now(), now()"
            .formatted(status, labels));
  }

  /** Adds rows until the workspace, {@code w}, has so many. */
  private void fill(String table, long total, String columns, String values) {
    stack.query(
        """
        insert into %1$s (id, workspace_id, %2$s) select gen_random_uuid(), w, %3$s from cast('%4$s' as uuid) w,
          generate_series((select count(*) + 1 from %1$s where workspace_id = w), %5$d) i
        """
            .formatted(table, columns, values, workspace, total));
  }

  private static String headers(long count, String type, IntFunction<String> value) {
    return "["
        + each(
            count,
            i -> "{'name': 'X-%d', 'type': '%s', 'value': '%s'}".formatted(i, type, value.apply(i)))
        + "]";
  }

  private static String hosts(long count) {
    return "[" + each(count, i -> "'h" + i + ".test'") + "]";
  }

  private static String map(long entries, long length) {
    return "{" + each(entries, i -> "'k" + i + "': '" + x(length) + "'") + "}";
  }

  private static String each(long count, IntFunction<String> item) {
    return IntStream.range(0, (int) count).mapToObj(item).collect(joining(","));
  }

  private static String x(long length) {
    return "x".repeat((int) length);
  }
}
