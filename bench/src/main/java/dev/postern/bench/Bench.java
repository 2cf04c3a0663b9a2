package dev.postern.bench;

import dev.postern.e2e.Stack;
import dev.postern.e2e.World;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** {@code ./dev bench}. A new workload or proxy is one more entry here. */
public final class Bench {
  private static final Map<String, Workload> WORKLOADS = new LinkedHashMap<>();
  private static final Map<String, Function<Lab, Proxy>> PROXIES = new LinkedHashMap<>();

  static {
    WORKLOADS.put("bulk", new Bulk()); // First, while the node's memory has yet to grow.
    WORKLOADS.put("s3", new S3Upload());
    WORKLOADS.put("files", new FileTransfer());
    WORKLOADS.put("commands", new Commands());
    WORKLOADS.put("listing", new Listing());
    WORKLOADS.put("create", new CreateLatency());
    WORKLOADS.put("patch", new PatchLatency());
    WORKLOADS.put("lists", new Lists());
    WORKLOADS.put("http1", new Throughput("Kept-alive HTTP/1.1", "--h1 --clients=32"));
    WORKLOADS.put("http2", new Throughput("HTTP/2", "--clients=4 --max-concurrent-streams=8"));
    WORKLOADS.put("download", Throughput.ofDownloads("Downloads of 1 MiB", "text"));
    WORKLOADS.put("gzip", Throughput.ofDownloads("The same under gzip", "text.gz"));
    WORKLOADS.put("signed", new SignedRequests());
    WORKLOADS.put("start", new Start()); // Last, since it leaves the services cold.

    PROXIES.put("postern", PosternProxy::new);
    if (Stack.NATIVE) {
      PROXIES.put("jvm", lab -> PosternProxy.onTheJvm(lab, Stack.CHECKOUT));
    }
    String baseline = System.getenv("BASELINE");
    if (baseline != null) {
      PROXIES.put(
          "baseline", lab -> PosternProxy.onTheJvm(lab, Path.of(baseline).toAbsolutePath()));
    }
    PROXIES.put("nginx", NginxProxy::new);
    PROXIES.put("go", GoProxy::new);
  }

  private Bench() {}

  /** Exits in every case, since the harness's threads would keep the JVM alive. */
  public static void main(String[] arguments) {
    Plan plan;
    try {
      plan = Plan.parse(arguments, WORKLOADS.keySet(), PROXIES.keySet());
    } catch (IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
      return;
    }
    Thread.currentThread()
        .setUncaughtExceptionHandler((_, failure) -> {
          failure.printStackTrace(System.err);
          System.exit(1);
        });

    var lab = new Lab(World.start("", Stack.CHECKOUT.resolve("bench/target/logs")));
    var proxies = new LinkedHashMap<String, Proxy>();
    PROXIES.forEach((name, start) -> {
      if (plan.proxies().contains(name)) {
        proxies.put(name, start.apply(lab));
      }
    });
    WORKLOADS.forEach((name, workload) -> {
      if (plan.workloads().contains(name)) {
        workload.run(lab, proxies, plan.effort());
      }
    });
    System.exit(0);
  }
}
