package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The file calls, on the wire. */
class FilesTest extends EndToEnd {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String FORM = "multipart/form-data; boundary=edge";
  private static final String START =
      "--edge\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n";

  @ParameterizedTest
  @CsvSource({
    "--http1.1, 100001",
    "--http1.1, 70000001",
    "--http2-prior-knowledge, 0",
    "--http2-prior-knowledge, 60001",
    "--http2-prior-knowledge, 100001",
    "--http2-prior-knowledge, 70000001"
  })
  void aFileGoesUpAndComesDownUnchanged(String version, int size) {
    Box box = api.box();
    String script =
        """
        cd "$(mktemp -d -p "$0")"; head -c $1 /dev/urandom >up; sha256sum <up
        curl() { command curl -sS --fail-with-body %s -H 'X-Api-Key: %s' "$@"; }
        curl -F file=@up '%3$s/upload?path=a+b;%%C3%%A9/%%FF'; echo
        curl '%3$s/download?path=/root/a%%20b%%3B%%C3%%A9/%%FF' | sha256sum; rm up
        """
            .formatted(version, api.key(), box.dataplaneUrl());

    List<String> printed =
        Host.run("bash", "-ec", script, world.dir().toString(), "" + size)
            .output()
            .lines()
            .toList();

    assertThat(new JsonObject(printed.get(1)))
        .isEqualTo(JsonObject.of("path", "/root/a b;é/�", "written", size));
    assertThat(printed.get(2))
        .isEqualTo(printed.getFirst())
        .isEqualTo(box.run("sha256sum <$'a b;é/\\xff'").output());
  }

  @Test
  void rangesAndConditionsFollowTheFilesVersion() {
    Box box = api.box();
    box.run("printf 0123456789 >f; touch -d @86400 f; touch empty").output();

    var stat = send(request(box, "download?path=f").HEAD());
    String etag = header(stat, "ETag");
    var part = download(box, "f", "Range", "bytes=2-4", "If-Range", etag);
    var past = download(box, "f", "Range", "bytes=10-");

    assertThat(header(stat, "Content-Length")).isEqualTo("10");
    assertThat(header(stat, "Last-Modified")).isEqualTo("Fri, 02 Jan 1970 00:00:00 GMT");
    assertThat(List.of(part.statusCode(), header(part, "Content-Range"), part.body()))
        .containsExactly(206, "bytes 2-4/10", "234");
    assertThat(List.of(past.statusCode(), header(past, "Content-Range")))
        .containsExactly(416, "bytes */10");
    assertThat(download(box, "f", "If-None-Match", etag).statusCode()).isEqualTo(304);
    assertThat(download(box, "empty").statusCode()).isEqualTo(200);

    box.run("printf abcdefghij >f; touch -d @86400 f").output();
    var stale = download(box, "f", "Range", "bytes=2-4", "If-Range", etag, "If-None-Match", etag);
    assertThat(List.of(stale.statusCode(), stale.body())).containsExactly(200, "abcdefghij");
  }

  @Test
  void aCallWakesTheBoxAndActsWhereItsCommandsDo() {
    Box box = api.create("{\"run_config\": {\"work_dir\": \"/tmp\"}}");
    api.send("POST", box.path() + "/stop", "").ok();

    upload(box, "src/a.py", "one\ntwo\n");
    box.run("touch -d @86400 /tmp/src/a.py").output();

    assertThat(search(box, "glob", "{\"pattern\": \"**/*.py\"}").ok().json())
        .isEqualTo(
            new JsonObject(
                """
                {"matches": [{"path": "/tmp/src/a.py", "is_dir": false, "size_bytes": 8, "modified_at": "1970-01-02T00:00:00Z"}], "truncated": false}\
                """));
    assertThat(
            search(box, "grep", "{\"pattern\": \"o\", \"path\": \"src\", \"limit\": 1}")
                .ok()
                .json())
        .isEqualTo(
            new JsonObject(
                """
                {"matches": [{"path": "/tmp/src/a.py", "line": 1, "text": "one"}], "truncated": true}\
                """));
  }

  @Test
  void eachRefusalNamesItsCause() {
    Box box = api.create("{\"fs_capacity_bytes\": %d}".formatted(64 << 20));
    String large = "x".repeat(70 << 20);

    assertRefusal(download(box, "none"), 404, "FileNotFound", "none: no such file");
    assertRefusal(download(box, "/etc"), 400, "ReadError", "is a directory");
    assertRefusal(download(box, "/proc/1/environ"), 400, "ReadError", "another mount");
    assertRefusal(download(box, "%C3%A9".repeat(2_000)), 400, "ReadError", "too long");
    assertRefusal(download(box, ""), 422, "value_error", "path: is required");
    assertRefusal(download(box, "a%00"), 422, "value_error", "NUL");
    assertRefusal(
        upload(box, "/etc", large.substring(40 << 20)), 400, "WriteError", "is a directory");
    assertRefusal(
        upload(new Box(api, "", "", box.dataplaneUrl() + "0"), "a", large), 404, "detail");
    assertRefusal(upload(box, "new/", ""), 400, "WriteError", "is a directory");
    assertRefusal(upload(box, "large", large), 413, "WriteError", "fs_capacity_bytes");
    assertRefusal(
        send(
            request(box, "upload?path=a")
                .POST(BodyPublishers.ofString("a=b"))
                .header("Content-Type", "application/x-www-form-urlencoded")),
        422,
        "value_error",
        "multipart");
    assertThat(send(request(box, "download?path=none").HEAD()).statusCode()).isEqualTo(404);
    assertThat(search(box, "grep", "{\"pattern\": \"a\\nb\"}").body()).contains("one line");
    assertThat(search(box, "glob", "{\"pattern\": \"../*\"}").body()).contains("ReadError");
    assertThat(search(box, "glob", "{\"pattern\": \"*\", \"path\": \"none\"}").status())
        .isEqualTo(404);
  }

  @Test
  void anUploadOfUnknownLengthIsRefusedBeforeItStopsTheBox() {
    Box box = api.create("{\"fs_capacity_bytes\": %d}".formatted(64 << 20));
    box.run("touch /dev/shm/same-run").output();
    var body =
        BodyPublishers.fromPublisher(
            BodyPublishers.ofString(START + "x".repeat(90 << 20) + "\r\n--edge--"));

    assertRefusal(
        send(request(box, "upload?path=w/f").header("Content-Type", FORM).POST(body)),
        413,
        "WriteError",
        "fs_capacity_bytes");
    assertThat(box.run("ls -A w; ls /dev/shm").output()).isEqualTo("same-run");
  }

  @Test
  void anInterruptedUploadLeavesTheOldFileAndNothingElse() throws IOException {
    Box box = api.box();
    upload(box, "w/f", "old");

    try (Socket client =
        open(
            box,
            "POST",
            "upload?path=w/f",
            "Content-Length: 9000000\r\nContent-Type: " + FORM + "\r\n")) {
      client.getOutputStream().write((START + "x".repeat(1 << 20)).getBytes(UTF_8));
      box.run("until [ -s w/.postern-upload-* ]; do sleep 0.01; done").output();
    }

    assertThat(box.run("while [ -e w/.postern-upload-* ]; do sleep 0.01; done; cat w/*").output())
        .isEqualTo("old");
  }

  @ParameterizedTest
  @EnumSource(HttpClient.Version.class)
  void aDownloadThatIsCutDoesNotLookWhole(HttpClient.Version version) throws Exception {
    Box box = api.box();
    box.run("truncate -s 1G f").output();
    try (var client = HttpClient.newBuilder().version(version).build()) {
      var response =
          client.send(request(box, "download?path=f").build(), BodyHandlers.ofInputStream());
      assertThat(response.version()).isEqualTo(version);
      api.send("POST", box.path() + "/stop", "").ok();
      assertThat(box.run("echo awake").output()).isEqualTo("awake");

      assertThatThrownBy(() -> response.body().transferTo(OutputStream.nullOutputStream()))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void manyCallsAtOnceTakeTurnsAndAbandonedOnesGiveTheirsBack() throws Exception {
    Box box = api.box();
    box.run("truncate -s 1G large").output();
    for (int i = 0; i < 20; i++) {
      try (Socket client = open(box, "GET", "download?path=large", "")) {
        assertThat(client.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
      }
    }

    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.range(0, 200)
          .forEach(i -> threads.execute(() -> upload(box, "w/" + i % 7 + "/a/" + i, i + "\n")));
    }

    assertThat(box.run("cat w/*/a/*").output().lines().distinct()).hasSize(200);
    assertThat(stack.log("sandbox-api")).doesNotContain("dev.postern.api.file");
  }

  private static HttpRequest.Builder request(Box box, String call) {
    return HttpRequest.newBuilder(URI.create(box.dataplaneUrl() + "/" + call))
        .header("X-Api-Key", api.key())
        .timeout(Duration.ofSeconds(30));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return Unchecked.get(() -> HTTP.send(request.build(), BodyHandlers.ofString()));
  }

  private static HttpResponse<String> upload(Box box, String path, String text) {
    return send(
        request(box, "upload?path=" + path)
            .header("Content-Type", FORM)
            .POST(BodyPublishers.ofString(START + text + "\r\n--edge--\r\n")));
  }

  private static HttpResponse<String> download(Box box, String path, String... headers) {
    var request = request(box, "download?path=" + path);
    return send(headers.length == 0 ? request : request.headers(headers));
  }

  private static Api.Reply search(Box box, String call, String json) {
    return api.send("POST", box.dataplaneUrl() + "/" + call, json);
  }

  private static Socket open(Box box, String method, String call, String headers)
      throws IOException {
    URI url = URI.create(box.dataplaneUrl());
    var client = new Socket(url.getHost(), url.getPort());
    String head =
        "%s %s/%s HTTP/1.1\r\nHost: api\r\nX-Api-Key: %s\r\n%s\r\n"
            .formatted(method, url.getPath(), call, api.key(), headers);
    client.getOutputStream().write(head.getBytes(UTF_8));
    return client;
  }

  private static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElseThrow();
  }

  private static void assertRefusal(HttpResponse<String> response, int status, String... words) {
    assertThat(response.body()).contains(words);
    assertThat(response.statusCode()).isEqualTo(status);
  }
}
