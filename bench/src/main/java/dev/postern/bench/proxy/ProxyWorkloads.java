package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Workload;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What passes through the proxy. */
public final class ProxyWorkloads {
  private static final String PLAIN = "one header rule";

  private ProxyWorkloads() {}

  public static Map<String, Workload> all() {
    var all = new LinkedHashMap<String, Workload>();
    all.put("bulk", new Bulk()); // First, while the node's memory has yet to grow.
    all.put("http1", requests("Kept-alive HTTP/1.1", H2load.HTTP_1).to(Origin.WEB));
    all.put("http2", requests("HTTP/2", H2load.HTTP_2).to(Origin.WEB));
    all.put(
        "http1-only",
        requests("HTTP/1.1, to an origin with no HTTP/2", H2load.HTTP_1).to(Origin.WEB_HTTP_1));
    all.put("latency", new Delay("One connection", Origin.WEB, "latency", "small"));
    all.put("connect", connections("New TLS connections", "connect").to(Origin.WEB));
    all.put("resume", connections("Resumed TLS connections", "resume").to(Origin.WEB, "mitmproxy"));
    all.put("download", large("1 GiB down, decrypted", "download").to(Origin.WEB));
    all.put("upload", large("1 GiB up, decrypted", "upload").to(Origin.APP));
    all.put(
        "passthrough",
        large("1 GiB of TLS, passed through", "download")
            .to(Origin.PASSED_THROUGH, "go", "mitmproxy"));
    all.put("raw", large("1 GiB of raw TCP", "download").to(Origin.RAW, "go", "mitmproxy"));
    all.put("events", new Delay("1,000 event streams", Origin.APP, "events", "events"));
    all.put("grpc", requests("gRPC calls of 1 KiB", grpc()).to(Origin.APP_HTTP_2));
    all.put(
        "websocket",
        lab ->
            List.of(200, 65_536)
                .forEach(bytes ->
                    new Throughput(
                            "WebSocket messages of %,d bytes".formatted(bytes),
                            "echoes",
                            Load.webSocket(bytes))
                        .to(Origin.WEBSOCKET)
                        .run(lab)));
    all.put(
        "compressed",
        lab ->
            List.of("text", "text.gz", "text.br", "text.zst")
                .forEach(file ->
                    new Throughput(
                            "1 MiB as " + file, "replies", new H2load("--h1 --clients=4", file))
                        .to(Origin.WEB, "go", "mitmproxy")
                        .run(lab)));
    all.put("rules", ProxyWorkloads::rules);
    all.put("signed", ProxyWorkloads::signed);
    all.put("s3", new S3Upload());
    all.put("crowd", new Crowd());
    all.put("cold", new ColdStart());
    return all;
  }

  private static Throughput requests(String title, Load load) {
    return new Throughput(title, "requests", load);
  }

  private static Throughput connections(String title, String task) {
    return new Throughput(title, "connections", Load.of(task, "small"));
  }

  private static Throughput large(String title, String task) {
    return new Throughput(title, "MiB", Load.of(task, "large"));
  }

  private static Load grpc() {
    return new H2load(H2load.HTTP_2.options(), "Echo/Unary")
        .with("--data=message -H 'content-type: application/grpc' -H 'te: trailers'");
  }

  private static void rules(Lab lab) {
    lab.serve(Origin.APP);
    lab.serve(Origin.GOOGLE_TOKENS);
    var boxes = new LinkedHashMap<String, Proxy>();
    boxes.put(PLAIN, box(lab, Origin.WEB, Configs.plain(Origin.WEB)));
    boxes.put("10,000 entries, 100 rules", box(lab, Origin.WEB, Configs.large(Origin.WEB)));
    boxes.put("callback", box(lab, Origin.WEB, Configs.callback(Origin.WEB, false)));
    boxes.put("callback, full_request", box(lab, Origin.WEB, Configs.callback(Origin.WEB, true)));
    boxes.put("gcp", box(lab, Origin.GOOGLE, Configs.google()));
    requests("Kept-alive HTTP/1.1, by config", H2load.HTTP_1).compare(lab, boxes);

    boxes.clear();
    boxes.put(PLAIN, box(lab, Origin.WEB, Configs.plain(Origin.WEB)));
    boxes.put("10,000 entries, 100 rules", box(lab, Origin.WEB, Configs.large(Origin.WEB)));
    connections("Resumed TLS connections, by config", "resume").compare(lab, boxes);
  }

  private static void signed(Lab lab) {
    var boxes = new LinkedHashMap<String, Proxy>();
    boxes.put(PLAIN, box(lab, Origin.S3, Configs.plain(Origin.S3)));
    boxes.put("aws", box(lab, Origin.S3, Configs.aws()));
    requests("Small S3 requests", H2load.HTTP_1.with(Configs.awsHeaders("UNSIGNED-PAYLOAD")))
        .compare(lab, boxes);
  }

  private static Proxy box(Lab lab, Origin origin, JsonObject config) {
    return new PosternProxy(lab, lab.stack(), origin, config);
  }
}
