package dev.postern.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
  @Test
  void percentilesGoByNearestRank() {
    Samples samples = of(IntStream.range(0, 300).mapToDouble(i -> 300 - i).toArray());

    assertThat(samples.median()).isEqualTo(150);
    assertThat(samples.percentile(99)).isEqualTo(297);
  }

  @Test
  void ratiosAreTakenRoundByRound() {
    assertThat(of(30, 10, 20).over(of(10, 10, 5)).summary("%.0f")).isEqualTo("3 (1 to 4)");
  }

  private static Samples of(double... values) {
    var samples = new Samples();
    DoubleStream.of(values).forEach(samples::add);
    return samples;
  }
}
