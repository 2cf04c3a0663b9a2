package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetSocket;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What only the operator can open, and the operator's own proxy. */
class OperatorSettingsTest extends EndToEnd {
  private final List<String> tunnels = new CopyOnWriteArrayList<>();

  @AfterAll
  static void restoreTheNode() {
    stack.restartNode(Map.of());
  }

  @Test
  void aPrivateRangeOpensOnlyForANamedHostAndNeverOnOurOwnPorts() {
    stack.restartNode(Map.of("POSTERN_PRIVATE_CIDRS", "127.0.0.1, 127.0.0.2/32:80"));
    internet.point("laptop.test", "127.0.0.1");
    internet.point("second.test", "127.0.0.2");
    Stream.of("laptop.test", "second.test")
        .forEach(host -> List.of(80, 3000).forEach(port -> internet.http(host, port)));
    int own = stack.port("rest");
    Box box =
        api.box(
            """
            {"access_control": {"allow_list": ["host.postern.internal:3000", "host.postern.internal:%d", "second.test", "second.test:3000"]}}
            """
                .formatted(own));

    assertThat(box.status("host.postern.internal:3000")).isEqualTo(200);
    assertThat(box.status("second.test")).isEqualTo(200);
    assertThat(box.status("second.test:3000")).isZero();
    assertThat(box.status("host.postern.internal:" + own)).isZero();
    assertThat(api.box().run("curl second.test").output())
        .contains("only for a host that the allow_list");
  }

  @Test
  void everythingLeavesThroughTheUpstreamProxyToTheAddressThatWasChecked() {
    startProxy(Map.of("POSTERN_UPSTREAM_NO_PROXY", ".direct.test, 198.51.100.0/24"));
    Origin origin = internet.https("api.test");
    Stream.of("other.test", "a.direct.test").forEach(internet::https);
    internet
        .https("auth.test")
        .answer(request -> request.response().end("{\"headers\": {\"X-Key\": \"real\"}}"));
    internet.tcp("raw.test", 7000, socket -> socket.end(Buffer.buffer("banner")));
    Box box =
        api.box(
            """
            {"access_control": {"allow_list": ["*", "raw.test:7000"]},
             "callbacks": [{"match_hosts": ["api.test"], "url": "https://auth.test", "ttl_seconds": 60}]}
            """);

    assertThat(
            box.run(
                    "curl -f https://api.test https://other.test https://a.direct.test; cat </dev/tcp/raw.test/7000")
                .output())
        .isEqualTo("okokokbanner");

    assertThat(origin.onlyRequest().header("X-Key")).isEqualTo("real");
    assertThat(tunnels)
        .containsExactly(
            internet.address("auth.test") + ":443",
            internet.address("api.test") + ":443",
            internet.address("other.test") + ":443",
            internet.address("raw.test") + ":7000");
    internet.address("down.test");
    assertThat(box.run("curl -i https://down.test").output())
        .contains(" 502", "POSTERN_UPSTREAM_PROXY");
    assertThat(stack.logs()).doesNotContain("p@ss", "p%40ss");
  }

  @Test
  @Tag("full")
  void aGreetingThatComesWithTheUpstreamProxysAnswerIsKept() {
    internet.address("raw.test");
    internet.tcp(
        "proxy.test",
        3128,
        socket -> socket.handler(_ -> socket.end(Buffer.buffer("HTTP/1.1 200 OK\r\n\r\nhello "))));
    stack.restartNode(Map.of("POSTERN_UPSTREAM_PROXY", "proxy.test:3128"));
    Box box =
        api.box("{\"access_control\": {\"allow_list\": [\"raw.test:7000\", \"raw.test:80\"]}}");

    Result result =
        box.run("set -e; for port in 7000 80 7000 80; do cat </dev/tcp/raw.test/$port; done");

    assertThat(result.output()).isEqualTo("hello hello hello hello");
  }

  @Test
  @Tag("full")
  void anUpstreamProxyThatResolvesIsGivenNames() {
    startProxy(Map.of("POSTERN_UPSTREAM_PROXY_RESOLVES", "True"));
    internet.http("other.test", 80);
    Box box = api.box();

    assertThat(box.status("only-the-proxy-knows.test")).isEqualTo(200);
    assertThat(box.status("host.postern.internal")).isEqualTo(403);

    assertThat(tunnels).containsExactly("only-the-proxy-knows.test:80");
  }

  @Test
  @Tag("full")
  void imagesArePulledThroughTheUpstreamProxyToo() {
    startProxy(Map.of());
    internet.https("images.test").answer(request -> request.response().setStatusCode(404).end());
    var request =
        JsonObject.of(
            "name", "proxied", "docker_image", "images.test/app", "fs_capacity_bytes", 1 << 20);

    assertThat(SnapshotCalls.failure(SnapshotCalls.build(request))).contains("answered 404");

    assertThat(tunnels).containsExactly(internet.address("images.test") + ":443");
  }

  private void startProxy(Map<String, String> more) {
    String named = internet.address("other.test");
    internet.tcp(
        "proxy.test",
        3128,
        socket -> socket.handler(head -> tunnel(socket.pause(), head.toString(), named)));
    var settings = new HashMap<>(more);
    settings.put("POSTERN_UPSTREAM_PROXY", "http://user:p%40ss@proxy.test:3128/");
    stack.restartNode(settings);
  }

  /** A proxy that wants a password, and takes every name to one address. */
  private void tunnel(NetSocket client, String head, String named) {
    Matcher target = Pattern.compile("CONNECT ((.+):(\\d+)) ").matcher(head);
    if (!target.lookingAt()
        || !head.contains(
            "Basic " + Base64.getEncoder().encodeToString("user:p@ss".getBytes(UTF_8)))) {
      client.write("HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n");
      return;
    }
    tunnels.add(target.group(1));
    Vertx.currentContext()
        .owner()
        .createNetClient()
        .connect(
            Integer.parseInt(target.group(3)),
            target.group(2).endsWith(".test") ? named : target.group(2))
        .onFailure(_ -> client.write("HTTP/1.1 502 Down\r\nContent-Length: 0\r\n\r\n"))
        .onSuccess(origin -> {
          client.write("HTTP/1.1 200 OK\r\n\r\n");
          client.pipeTo(origin);
          origin.pipeTo(client);
        });
  }
}
