package dev.postern.e2e;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * All that a sandbox can reach in a test: servers on 203.0.113.0/24, under any host name.
 *
 * <p>The range is routed locally and is on no interface, since the node refuses its own addresses.
 */
public final class Internet {
  private static final String NETWORK = "203.0.113.";

  private final Vertx vertx = Vertx.vertx();
  private final TestCa ca = new TestCa();
  private final Map<String, List<String>> names = new LinkedHashMap<>();
  private final List<Supplier<Future<Void>>> closers = new ArrayList<>();
  private final Path hostsFile;
  private final Path caFile;
  private int addressesUsed;

  Internet(Path dir) {
    if (Host.run("ip", "-oneline", "link", "show", "up").output().lines().count() != 1) {
      throw new IllegalStateException("this network has more than loopback; use ./dev test e2e");
    }
    Host.run("ip", "route", "add", "local", NETWORK + "0/24", "dev", "lo", "src", "127.0.0.1")
        .output();
    hostsFile = Host.write(dir.resolve("hosts"), "");
    caFile = Host.write(dir.resolve("internet-ca.pem"), ca.rootPem());
  }

  /** The node's settings that make this its internet. */
  Map<String, String> settings() {
    return Map.of(
        "POSTERN_HOSTS_FILE", hostsFile.toString(), "POSTERN_UPSTREAM_CA_FILE", caFile.toString());
  }

  public TestCa ca() {
    return ca;
  }

  /** A name's address. A new name gets one of its own, for the rest of the run. */
  public String address(String host) {
    if (!names.containsKey(host)) {
      point(host, NETWORK + ++addressesUsed);
    }
    return names.getOrDefault(host, List.of()).getFirst();
  }

  /** Makes a name resolve to these addresses from now on. */
  public void point(String host, String... addresses) {
    names.put(host, List.of(addresses));
    String lines =
        names.entrySet().stream()
            .flatMap(name -> name.getValue().stream().map(ip -> ip + " " + name.getKey() + "\n"))
            .collect(joining());
    Path draft = Host.write(hostsFile.resolveSibling("hosts.new"), lines);
    Unchecked.get(() -> Files.move(draft, hostsFile, ATOMIC_MOVE));
  }

  /** An origin on port 443, with a trusted certificate, HTTP/2 and HTTP/1.1. */
  public Origin https(String host) {
    return https(host, _ -> {});
  }

  /** The same, with another port, certificate or list of ALPN versions, for example. */
  public Origin https(String host, Consumer<HttpServerOptions> changes) {
    var options = new HttpServerOptions().setPort(443).setSsl(true).setUseAlpn(true);
    changes.accept(options.setKeyCertOptions(ca.issue(host).options()));
    return serve(host, options);
  }

  /** An origin with no TLS. */
  public Origin http(String host, int port) {
    return serve(host, new HttpServerOptions().setPort(port));
  }

  /** A raw server, whose handler gets each connection on an event loop. */
  public void tcp(String host, int port, Handler<NetSocket> handler) {
    var server = vertx.createNetServer().connectHandler(handler);
    closers.add(server::close);
    await(server.listen(port, address(host)));
  }

  /** Port 443 of a name, for a server on loopback that has no TLS. Bytes pass as they are. */
  public void front(String host, int loopbackPort) {
    var options = new NetServerOptions().setSsl(true).setKeyCertOptions(ca.issue(host).options());
    var client = vertx.createNetClient();
    var server =
        vertx
            .createNetServer(options)
            .connectHandler(outer -> {
              var requests = outer.pipe();
              client
                  .connect(loopbackPort, "127.0.0.1")
                  .compose(inner -> Future.all(requests.to(inner), inner.pipeTo(outer)))
                  .onFailure(_ -> outer.close());
            });
    closers.add(server::close);
    closers.add(client::close);
    await(server.listen(443, address(host)));
  }

  /** Stops every server. Names keep their addresses. */
  public void closeServers() {
    closers.forEach(closer -> await(closer.get()));
    closers.clear();
  }

  private Origin serve(String host, HttpServerOptions options) {
    var origin = new Origin();
    var server =
        vertx
            .createHttpServer(options.setHost(address(host)))
            .connectionHandler(_ -> origin.connected())
            .requestHandler(origin::receive);
    closers.add(server::close);
    await(server.listen());
    return origin;
  }

  private static void await(Future<?> future) {
    Unchecked.get(
        () -> future.map(true).toCompletionStage().toCompletableFuture().get(30, SECONDS));
  }
}
