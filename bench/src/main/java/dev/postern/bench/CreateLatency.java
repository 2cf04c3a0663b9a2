package dev.postern.bench;

import dev.postern.e2e.Box;
import java.time.Duration;
import java.util.Map;

/** From the create request of a box with one opaque header to the reply that says "ready". */
final class CreateLatency implements Workload {
  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    Latency.report("Create to ready", effort, () -> create(lab));
  }

  private static Duration create(Lab lab) {
    long start = System.nanoTime();
    Box box = lab.newBox();
    long end = System.nanoTime();
    box.run("curl --fail https://" + Lab.ORIGIN).output();
    box.delete();
    return Duration.ofNanos(end - start);
  }
}
