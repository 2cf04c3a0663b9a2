package dev.postern.bench;

import dev.postern.policy.Access;
import dev.postern.policy.Destination;
import dev.postern.policy.Destinations;
import dev.postern.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The time of {@link Policy#decide}, in this JVM, under a short allow list and a long one. */
final class Lists implements Workload {
  private static final int LONG = 10_000;
  private static final int PASSES = 20;

  /** Entry {@code i} of a list covers host {@code i}, and no other. */
  private record Kind(String title, IntFunction<String> entry, IntFunction<String> host) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("names", Lists::name, Lists::name),
          new Kind("wildcards", i -> "*." + name(i), i -> "www." + name(i)),
          new Kind("ranges, /24", i -> address(i) + "/24", Lists::address),
          new Kind("ranges, /16 to /32", i -> address(i) + "/" + (16 + i % 17), Lists::address));

  /** A policy, and destinations of which every other one is on its list. */
  private record Trial(Policy<Void> policy, List<Destination> destinations) {
    static Trial of(Kind kind, int size) {
      var entries = IntStream.range(0, size).mapToObj(kind.entry()).map(Destinations.Entry::parse);
      var access = new Access.AllowList(new Destinations(entries.toList()));
      return new Trial(
          new Policy<>(access, Destinations.NONE, List.of(), List.of()),
          IntStream.range(0, LONG)
              .map(i -> i % 2 == 0 ? i % size : LONG + i)
              .mapToObj(i -> Destination.parse(kind.host().apply(i), Destination.HTTPS))
              .toList());
    }

    double nanosToDecide() {
      long start = System.nanoTime();
      for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < LONG; i++) {
          if (policy.decide(destinations.get(i)).refusal().isEmpty() != (i % 2 == 0)) {
            throw new IllegalStateException("a wrong verdict on " + destinations.get(i));
          }
        }
      }
      return (System.nanoTime() - start) / (double) (PASSES * LONG);
    }
  }

  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    System.out.printf(
        "%nOne decision under an allow list of 1 and of %,d, and their ratio%n", LONG);
    for (Kind kind : KINDS) {
      List<Trial> trials = List.of(Trial.of(kind, 1), Trial.of(kind, LONG));
      for (int round = 0; round < effort.rounds(); round++) {
        trials.forEach(Trial::nanosToDecide); // Warms up.
      }
      var one = new Samples();
      var many = new Samples();
      for (int round = 0; round < effort.rounds(); round++) {
        one.add(trials.getFirst().nanosToDecide());
        many.add(trials.getLast().nanosToDecide());
      }
      System.out.printf(
          "  %-20s %,6.0f ns %,6.0f ns   %s%n",
          kind.title(), one.median(), many.median(), many.over(one).summary("%.2f"));
    }
  }

  private static String name(int i) {
    return "host" + i + ".example.test";
  }

  private static String address(int i) {
    return (11 + i / 256) + "." + i % 256 + ".0.0";
  }
}
