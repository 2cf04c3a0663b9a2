package dev.postern.bench.lab;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One measure of several contestants, which took turns.
 *
 * @param isDelay whether less is better
 */
public record Figure(String title, String unit, boolean isDelay, Map<String, Samples> samples) {
  /** Round by round. */
  Optional<Samples> ratio(String of, String to) {
    Samples ours = samples.get(of);
    Samples theirs = samples.get(to);
    return ours == null || theirs == null || of.equals(to)
        ? Optional.empty()
        : Optional.of(ours.over(theirs));
  }

  /** Each contestant's line has its ratio to those of the references that took part. */
  public void print(List<String> references) {
    System.out.printf("%n%s, %s: median (range)%n", title, unit);
    samples.forEach((name, values) -> {
      System.out.printf("  %-22s %-30s", name, values.summary("%,.0f"));
      for (String reference : references) {
        ratio(name, reference)
            .ifPresent(ratio -> System.out.printf(" %s of %s;", ratio.summary("%.2f"), reference));
      }
      System.out.println();
    });
  }
}
