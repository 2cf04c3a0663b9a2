package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import java.util.ArrayDeque;

/** From the create request of a box with one opaque header to the reply that says "ready". */
final class CreateLatency implements Workload {
  @Override
  public void run(Lab lab) {
    var boxes = new ArrayDeque<Box>();
    Box any = lab.newBox();
    new Latency("A box's life", lab.effort().calls())
        .by("create to ready", () -> boxes.add(lab.newBox()))
        .by(
            "its first curl",
            () -> boxes.element().run("curl --fail " + Origin.WEB.url("small")).output())
        .by("delete", () -> boxes.remove().delete())
        .report();
    new Latency("Create to ready", lab.effort().calls() / 5).bySdk("create", any).report();
    any.delete();
  }
}
