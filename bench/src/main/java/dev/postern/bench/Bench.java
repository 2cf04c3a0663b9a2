package dev.postern.bench;

import dev.postern.bench.api.ApiWorkloads;
import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.Results;
import dev.postern.bench.lab.Workload;
import dev.postern.bench.proxy.Proxies;
import dev.postern.bench.proxy.ProxyWorkloads;
import dev.postern.e2e.Stack;
import dev.postern.e2e.World;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** {@code ./dev bench}. */
public final class Bench {
  private Bench() {}

  /** Exits in every case, since the harness's threads would keep the JVM alive. */
  public static void main(String[] arguments) {
    Map<String, Workload> workloads = new LinkedHashMap<>();
    Plan plan;
    try {
      workloads.putAll(ProxyWorkloads.all());
      workloads.putAll(ApiWorkloads.all());
      plan = Plan.parse(arguments, workloads.keySet(), Proxies.names());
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
    Path target = Stack.CHECKOUT.resolve("bench/target");
    var lab = new Lab(World.start("", target.resolve("logs")), plan, new Results(target));
    workloads.forEach((name, workload) -> {
      if (plan.workloads().contains(name)) {
        workload.run(lab);
      }
    });
    System.exit(0);
  }
}
