package dev.postern.bench;

import java.util.HashSet;
import java.util.Set;

/** What to measure, and for how long. */
record Plan(Set<String> workloads, Set<String> proxies, Effort effort) {
  /** A JVM on two cores needs about 90 s of load to reach its full speed. */
  record Effort(int warmUpSeconds, int rounds, int roundSeconds, int calls, int bulkMebibytes) {
    static final Effort FULL = new Effort(90, 5, 8, 300, 1024);
    static final Effort QUICK = new Effort(2, 3, 1, 10, 64);
  }

  /** Naming no workload selects them all, and likewise for proxies. */
  static Plan parse(String[] arguments, Set<String> allWorkloads, Set<String> allProxies) {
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
