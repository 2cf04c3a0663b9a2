package dev.postern.bench;

import dev.postern.e2e.Box;
import java.util.Map;

/** From the create request of a box with one opaque header to the reply that says "ready". */
final class CreateLatency implements Workload {
  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    for (int i = 0; i < effort.calls() / 5; i++) {
      millisToCreate(lab);
    }
    var millis = new Samples();
    for (int i = 0; i < effort.calls(); i++) {
      millis.add(millisToCreate(lab));
    }
    System.out.printf(
        "%nCreate to ready, %d boxes in turn%n  median %.0f ms, p99 %.0f ms (%.0f to %.0f)%n",
        effort.calls(), millis.median(), millis.percentile(99), millis.min(), millis.max());
  }

  private static double millisToCreate(Lab lab) {
    long start = System.nanoTime();
    Box box = lab.newBox();
    long end = System.nanoTime();
    box.run("curl --fail https://" + Lab.ORIGIN).output();
    box.delete();
    return (end - start) / 1e6;
  }
}
