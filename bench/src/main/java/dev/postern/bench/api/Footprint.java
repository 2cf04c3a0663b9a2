package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.e2e.Stack;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Reports a transfer's speed, and the peak memory that it adds to the services that carry it. */
record Footprint(ResidentMemory api, ResidentMemory node) {
  static Footprint of(Lab lab) {
    Stack stack = lab.stack();
    return new Footprint(
        new ResidentMemory(stack.pid("sandbox-api")), new ResidentMemory(stack.pid("proxy-node")));
  }

  void heading(String title) {
    System.out.printf(
        "%n%s: speed, and peak memory added to the API (from %.0f MiB) and the node (from %.0f)%n",
        title, api.mebibytes(), node.mebibytes());
  }

  /** The transfer times itself. */
  void report(String title, long bytes, Supplier<Duration> transfer) {
    var took = new AtomicLong();
    double[] toNode = new double[1];
    double toApi =
        api.riseDuring(() -> toNode[0] = node.riseDuring(() -> took.set(transfer.get().toNanos())));
    System.out.printf(
        "  %-28s %,5.0f MB/s %6.1f MiB %6.1f MiB%n",
        title, bytes * 1e3 / took.get(), toApi, toNode[0]);
  }
}
