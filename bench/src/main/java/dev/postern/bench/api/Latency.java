package dev.postern.bench.api;

import dev.postern.bench.lab.Samples;
import dev.postern.e2e.Box;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Ways to do one thing, which take turns. A fifth as many calls go first, to warm up. */
final class Latency {
  private final String title;
  private final int calls;
  private final Map<String, Supplier<Duration>> ways = new LinkedHashMap<>();

  Latency(String title, int calls) {
    this.title = title;
    this.calls = calls;
  }

  static Duration time(Runnable call) {
    long start = System.nanoTime();
    call.run();
    return Duration.ofNanos(System.nanoTime() - start);
  }

  Latency by(String way, Runnable call) {
    return selfTimed(way, () -> time(call));
  }

  Latency selfTimed(String way, Supplier<Duration> call) {
    ways.put(way, call);
    return this;
  }

  /** A task of {@code sdk.js}. It has a process of its own, so all of its calls are made now. */
  Latency bySdk(String task, Box box) {
    return selfTimed("SDK " + task, Sdk.time(task, box, calls + calls / 5).iterator()::next);
  }

  void report() {
    var millis = new LinkedHashMap<String, Samples>();
    for (int call = -calls / 5; call < calls; call++) {
      for (var way : ways.entrySet()) {
        Duration took = way.getValue().get();
        if (call >= 0) {
          millis.computeIfAbsent(way.getKey(), _ -> new Samples()).add(took.toNanos() / 1e6);
        }
      }
    }
    System.out.printf("%n%s, %d in turn, ms%n", title, calls);
    millis.forEach((way, times) ->
        System.out.printf(
            "  %-24s %-30s p99 %,.1f%n", way, times.summary("%,.1f"), times.percentile(99)));
  }
}
