package dev.postern.bench.lab;

import java.util.HashSet;
import java.util.Set;

/** What to measure, and for how long. */
public record Plan(Set<String> workloads, Set<String> proxies, Effort effort) {
  /**
   * How much load each workload gets.
   *
   * @param warmUpSeconds the most that a workload waits for a JVM to finish compiling
   */
  public record Effort(
      int warmUpSeconds, int rounds, int roundSeconds, int calls, int bulkMebibytes, int boxes) {
    static final Effort FULL = new Effort(90, 5, 2, 200, 1024, 1000);
    static final Effort QUICK = new Effort(1, 1, 1, 10, 64, 20);
  }

  /** Naming no workload selects them all, and likewise for proxies. */
  public static Plan parse(String[] arguments, Set<String> allWorkloads, Set<String> allProxies) {
    var workloads = new HashSet<String>();
    var proxies = new HashSet<String>();
    Effort effort = Effort.FULL;
    for (String argument : arguments) {
      if (argument.equals("--quick")) {
        effort = Effort.QUICK;
      } else if (allWorkloads.contains(argument)) {
        workloads.add(argument);
      } else if (allProxies.contains(argument)) {
        proxies.add(argument);
      } else {
        throw new IllegalArgumentException(
            "'%s' is not --quick, a workload %s or a proxy %s"
                .formatted(argument, allWorkloads, allProxies));
      }
    }
    return new Plan(
        workloads.isEmpty() ? allWorkloads : workloads,
        proxies.isEmpty() ? allProxies : proxies,
        effort);
  }
}
