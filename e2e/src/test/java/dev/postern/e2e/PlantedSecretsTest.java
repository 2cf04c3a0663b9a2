package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Plants a marked secret of each type, uses each and makes it fail, and then looks everywhere. */
class PlantedSecretsTest extends CloudEndToEnd {
  private final String mark = UUID.randomUUID().toString();
  private final StringBuilder replies = new StringBuilder();

  @Test
  void noneIsFoundOutsideVault() {
    var google = new GoogleStandIn();
    List<String> hosts =
        List.of(
            "stored.test", "opaque.test", "called.test", "s3.amazonaws.com", GoogleStandIn.STORAGE);
    List<Origin> origins =
        hosts.stream()
            .map(host -> internet.https(host).answer(PlantedSecretsTest::misbehave))
            .toList();
    Origin endpoint = internet.https("auth.test").answer(this::mint);

    call("PUT", Api.SECRETS + "/PLANTED", JsonObject.of("value", "stored-" + mark)).ok();
    Box box = api.box();
    call("PATCH", box.path(), JsonObject.of("proxy_config", everyKindOfRule("opaque-" + mark)))
        .ok();
    Runnable useAll =
        () ->
            box.run(
                "for url in %s https://uncalled.test; do for path in echo gzip unknown broken cut; do curl -isS --compressed $url/$path; done; done &>> /root/seen"
                    .formatted(hosts.stream().map("https://"::concat).collect(joining(" ")))
                    .replace("curl ", "curl $([[ $url == *s3* ]] && echo " + signed("s3") + ") "));
    useAll.run();
    assertThat(origins)
        .allMatch(origin -> origin.requests().getFirst().header("Authorization") != null);
    assertThat(endpoint.requests().getFirst().header("X-Shared")).contains(mark);
    assertThat(google.grants()).isNotEmpty();

    failThroughTheApi(box);
    call("PUT", Api.SECRETS + "/PLANTED", JsonObject.of("value", "rotated-" + mark)).ok();
    call("DELETE", Api.SECRETS + "/PLANTED", JsonObject.of()).ok();
    useAll.run();
    internet.closeServers();
    useAll.run();
    pullWithALogin();

    for (String host : hosts) {
      call("POST", box.path() + "/explain", JsonObject.of("url", "https://" + host)).ok();
    }
    for (String path :
        List.of(
            box.path(), box.path() + "/egress", Api.BOXES, Api.SECRETS, SnapshotCalls.REGISTRIES)) {
      replies.append(api.get(path).ok().body());
    }
    String seen = box.run("cat /root/seen /proc/*/environ; env").stdout();
    assertThat(seen)
        .contains(
            "Authorization: Bearer ********",
            "was deleted",
            "withheld",
            "callback resolution failed");
    assertClean(
        seen
            + replies
            + stack.logs()
            + stack.dumpDatabase()
            + Stack.OWN.stream().map(stack::metrics).toList());
    assertThat(filesWithASecret()).isEmpty();

    box.run("echo " + mark + " > /root/control").output();
    assertThat(filesWithASecret()).endsWith("/root/control\n");
  }

  private JsonObject everyKindOfRule(String opaque) {
    JsonObject stored = JsonObject.of("type", "workspace_secret", "value", "Bearer {PLANTED}");
    JsonObject callback =
        JsonObject.of(
                "match_hosts",
                List.of("called.test", "uncalled.test"),
                "url",
                "https://auth.test",
                "ttl_seconds",
                60)
            .put("request_headers", List.of(opaque("shared-" + mark).put("name", "X-Shared")));
    return config(
            header("stored.test", stored),
            header("opaque.test", opaque(opaque)),
            KEY.rule(SESSION_TOKEN),
            GoogleKey.FIRST.rule())
        .put("callbacks", List.of(callback));
  }

  private static JsonObject header(String host, JsonObject value) {
    return JsonObject.of(
        "name",
        host,
        "match_hosts",
        List.of(host),
        "headers",
        List.of(value.put("name", "Authorization")));
  }

  private void failThroughTheApi(Box box) {
    List<Api.Reply> refusals =
        List.of(
            call(
                "PATCH",
                box.path(),
                JsonObject.of("proxy_config", everyKindOfRule("bad\0" + mark))),
            call(
                "POST",
                Api.BOXES,
                JsonObject.of("proxy_config", config(GoogleKey.rule(opaque("{" + mark))))),
            call("PUT", Api.SECRETS + "/PLANTED", JsonObject.of("value", "bad\0" + mark)),
            api.send("PUT", Api.SECRETS + "/PLANTED", "{\"value\": x" + mark + "}"),
            new Api(api.endpoint(), mark).get(Api.BOXES));
    assertThat(refusals).allMatch(reply -> reply.status() / 100 == 4);
    replies.append(refusals);
  }

  private void pullWithALogin() {
    Origin registry = internet.https(ImageRegistry.HOST).answer(PlantedSecretsTest::demandALogin);
    JsonObject login =
        JsonObject.of(
            "name",
            "planted",
            "url",
            ImageRegistry.HOST,
            "username",
            "u",
            "password",
            "login-" + mark);
    String id = call("POST", SnapshotCalls.REGISTRIES, login).ok().json().getString("id");
    JsonObject snapshot =
        SnapshotCalls.build(
            JsonObject.of(
                "name",
                "planted",
                "docker_image",
                ImageRegistry.HOST + "/a",
                "registry_id",
                id,
                "fs_capacity_bytes",
                SnapshotCalls.CAPACITY));
    replies.append(SnapshotCalls.failure(snapshot));
    assertThat(registry.requests().getLast().header("Authorization")).startsWith("Basic ");
    SnapshotCalls.delete(snapshot.getString("id"));
    call("DELETE", SnapshotCalls.REGISTRIES + "/planted", JsonObject.of()).ok();
  }

  private void mint(HttpServerRequest request) {
    request
        .body()
        .onSuccess(body ->
            request
                .response()
                .end(
                    body.toString().contains("uncalled")
                        ? "{\"headers\": " + request.getHeader("X-Shared")
                        : JsonObject.of(
                                "headers", JsonObject.of("Authorization", "Bearer minted-" + mark))
                            .encode()));
  }

  private static void demandALogin(HttpServerRequest request) {
    String login =
        Objects.requireNonNullElse(request.getHeader("Authorization"), "Basic ").substring(6);
    String echo = login + " " + new String(Base64.getDecoder().decode(login), UTF_8);
    request
        .response()
        .setStatusCode(401)
        .putHeader("WWW-Authenticate", "Basic realm=\"r\"")
        .end(
            JsonObject.of("errors", List.of(JsonObject.of("code", "UNAUTHORIZED", "message", echo)))
                .encode());
  }

  /** Echoes every header, and then fails in the way that the path names. */
  private static void misbehave(HttpServerRequest request) {
    String echo =
        "Authorization: " + request.getHeader("Authorization") + "\n" + request.headers().entries();
    var response =
        request
            .response()
            .setStatusCode(400)
            .putHeader("X-Echo", request.getHeader("Authorization"));
    switch (request.path()) {
      case "/gzip" -> response.putHeader("Content-Encoding", "gzip").end(echo);
      case "/unknown" ->
          response.putHeader("Content-Encoding", request.getHeader("Authorization")).end(echo);
      case "/broken" -> request.connection().close();
      case "/cut" -> response.setChunked(true).write(echo).onComplete(_ -> response.reset());
      default -> response.end(echo);
    }
  }

  private Api.Reply call(String method, String path, JsonObject body) {
    Api.Reply reply = api.send(method, path, body.encode());
    replies.append(reply.body());
    return reply;
  }

  private void assertClean(String text) {
    assertNoSecretIn(text);
    assertThat(text)
        .doesNotContain(mark, HexFormat.of().formatHex(mark.getBytes(UTF_8)), loginInBase64());
  }

  private String loginInBase64() {
    return Base64.getEncoder().encodeToString(("u:login-" + mark).getBytes(UTF_8));
  }

  /** The node's disk, with the box's own files, and the logs, PostgreSQL's files and Vault's. */
  private String filesWithASecret() {
    String secrets =
        String.join(
            "\n",
            mark,
            loginInBase64(),
            KEY.id(),
            KEY.secret(),
            SESSION_TOKEN,
            GoogleStandIn.TOKEN_PREFIX,
            GoogleKey.FIRST.sample());
    return Host.run(
            "grep",
            "-rlaF",
            "-D",
            "skip",
            "--exclude-dir=run",
            "-e",
            secrets,
            stack.home().toString())
        .stdout();
  }
}
