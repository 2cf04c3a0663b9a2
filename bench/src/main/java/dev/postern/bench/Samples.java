package dev.postern.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Measurements, in the order in which they were taken. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  /** By nearest rank, so the result is always one of the measurements. */
  double percentile(int percent) {
    return values.stream().sorted().toList().get(Math.ceilDiv(percent * values.size(), 100) - 1);
  }

  double median() {
    return percentile(50);
  }

  double min() {
    return Collections.min(values);
  }

  double max() {
    return Collections.max(values);
  }

  /** Round by round, so that what slowed both sides cancels. */
  Samples over(Samples other) {
    var ratios = new Samples();
    for (int i = 0; i < values.size(); i++) {
      ratios.add(values.get(i) / other.values.get(i));
    }
    return ratios;
  }

  /** "median (least to most)", each in this format. */
  String summary(String format) {
    return "%s (%s to %s)"
        .formatted(format.formatted(median()), format.formatted(min()), format.formatted(max()));
  }
}
