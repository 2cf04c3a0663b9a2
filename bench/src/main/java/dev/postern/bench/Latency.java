package dev.postern.bench;

import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Calls that are made in turn, each of which times itself. */
final class Latency {
  private Latency() {}

  static void report(String title, Plan.Effort effort, Supplier<Duration> call) {
    var millis = new Samples();
    Stream.generate(call)
        .skip(effort.calls() / 5) // These warm up.
        .limit(effort.calls())
        .forEach(time -> millis.add(time.toNanos() / 1e6));
    System.out.printf(
        "%n%s, %d in turn%n  median %.1f ms, p99 %.1f ms (%.1f to %.1f)%n",
        title, effort.calls(), millis.median(), millis.percentile(99), millis.min(), millis.max());
  }
}
