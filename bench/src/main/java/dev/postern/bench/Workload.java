package dev.postern.bench;

import java.util.Map;

/** One measurement, which prints its own figures. */
interface Workload {
  void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort);
}
