package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Workload;
import java.util.Map;

/** A node's first 10 seconds, beside 10 seconds once it is warm. */
final class ColdStart implements Workload {
  @Override
  public void run(Lab lab) {
    int seconds = Math.min(10, lab.effort().warmUpSeconds());
    Proxies.to(lab, Origin.WEB, "nginx", "go", "mitmproxy")
        .forEach((name, proxy) -> {
          var postern = (PosternProxy) proxy;
          Rounds.warmUp(lab, proxy, time -> H2load.HTTP_1.apply(lab, proxy, time));
          double cpu = proxy.cpuSeconds();
          double warm = H2load.HTTP_1.apply(lab, proxy, seconds);
          double warmPerCpu = warm / (proxy.cpuSeconds() - cpu);
          var bySecond = new Samples();
          var byCpu = new Samples();
          for (int round = 0; round < lab.effort().rounds(); round++) {
            postern.stack().restartNode(Map.of());
            postern.box().run("true").output();
            cpu = proxy.cpuSeconds();
            double cold = H2load.HTTP_1.apply(lab, proxy, seconds);
            bySecond.add(cold / warm);
            byCpu.add(cold / (proxy.cpuSeconds() - cpu) / warmPerCpu);
          }
          System.out.printf(
              "%nThe first %d s of a node (%s), over its warm %,.0f requests a second%n  %s by the clock, and %s per CPU-second%n",
              seconds, name, warm / seconds, bySecond.summary("%.2f"), byCpu.summary("%.2f"));
          proxy.close();
        });
  }
}
