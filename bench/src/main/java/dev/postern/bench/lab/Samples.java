package dev.postern.bench.lab;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Measurements, in the order in which they were taken. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
  }

  public void addMillisOf(Runnable action) {
    long start = System.nanoTime();
    action.run();
    add((System.nanoTime() - start) / 1e6);
  }

  /** By nearest rank, so the result is always one of the measurements. */
  public double percentile(int percent) {
    return values.stream().sorted().toList().get(Math.ceilDiv(percent * values.size(), 100) - 1);
  }

  public double median() {
    return percentile(50);
  }

  public double min() {
    return Collections.min(values);
  }

  public double max() {
    return Collections.max(values);
  }

  /** Half of the range, as a part of the median. */
  double spread() {
    return (max() - min()) / 2 / Math.abs(median());
  }

  /** Round by round, so that what slowed both sides cancels. */
  public Samples over(Samples other) {
    var ratios = new Samples();
    for (int i = 0; i < values.size(); i++) {
      ratios.add(values.get(i) / other.values.get(i));
    }
    return ratios;
  }

  /** "median (least to most)", each in this format. */
  public String summary(String format) {
    return "%s (%s to %s)"
        .formatted(format.formatted(median()), format.formatted(min()), format.formatted(max()));
  }
}
