package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Server;
import dev.postern.e2e.Host;
import dev.postern.e2e.World;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Another proxy. It is loaded from beside it, since a sandbox has no way round Postern. */
record Peer(Origin origin, Server server, Process process) implements Proxy {
  static Peer nginx(Lab lab, Origin origin) {
    var server = new Server(lab.world(), "nginx.test", origin);
    var values =
        Map.of(
            "origin",
            origin.host(),
            "origin-address",
            lab.serve(origin),
            "port",
            "" + origin.port(),
            "tools",
            World.TOOLS.toString());
    Process nginx =
        origin.isDecrypted()
            ? server.nginxSite("proxy.conf", values)
            : server.nginx("stream.conf", values);
    return new Peer(origin, server, nginx);
  }

  static Peer go(Lab lab, Origin origin) {
    var server = new Server(lab.world(), "go.test", origin);
    String version = origin == Origin.APP_HTTP_2 ? "2" : "1.1"; // Its HTTP/2 is the slower.
    return new Peer(origin, server, server.go("proxy", origin.host(), lab.serve(origin), version));
  }

  static Peer mitmproxy(Lab lab, Origin origin) {
    var server = new Server(lab.world(), "mitmproxy.test", origin);
    String mode = origin.isDecrypted() ? "https" : "tcp";
    List<Object> argv =
        List.of(
            World.TOOLS.resolve("envs/bench/bin/mitmdump"),
            "--mode=reverse:%s://%s:%d@%s:%3$d"
                .formatted(mode, lab.serve(origin), origin.port(), server.address()),
            "--scripts=" + Lab.RESOURCES.resolve("addon.py"),
            "--certs=tls.pem",
            "--set=confdir=.",
            "--set=keep_host_header=true",
            "--set=upstream_cert=false",
            "--set=connection_strategy=lazy",
            "--set=ssl_verify_upstream_trusted_ca=ca.crt");
    var env =
        Map.of(
            "AUTHORIZATION",
            Lab.AUTHORIZATION,
            "OPENSSL_CONF",
            Lab.RESOURCES.resolve("openssl.cnf").toString(),
            "PYTHONDONTWRITEBYTECODE",
            "1");
    return new Peer(origin, server, server.start(env, argv));
  }

  /** Runs a client outside any sandbox. */
  static String runAt(Server server, String program, String arguments) {
    String roots =
        Host.write(server.folder().resolve("roots"), server.world().internet().ca().rootPem())
            .toString();
    String command = "%s --connect-to=%s %s".formatted(program, server.address(), arguments);
    return Host.run(
            Map.of("SSL_CERT_FILE", roots, "NODE_EXTRA_CA_CERTS", roots),
            List.of("sh", "-c", command))
        .output();
  }

  @Override
  public String run(String program, String arguments) {
    return runAt(server, program, arguments);
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants());
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
