package dev.postern.bench.api;

import dev.postern.bench.lab.Workload;
import java.util.LinkedHashMap;
import java.util.Map;

/** What users call. */
public final class ApiWorkloads {
  private ApiWorkloads() {}

  public static Map<String, Workload> all() {
    var all = new LinkedHashMap<String, Workload>();
    all.put("create", new CreateLatency());
    all.put("patch", new PatchLatency());
    all.put("commands", new Commands());
    all.put("files", new FileTransfer());
    all.put("search", new Search());
    all.put("snapshots", new Snapshots());
    all.put("egress", new Egress());
    all.put("listing", new Listing());
    all.put("start", new Start()); // Last, since it leaves the services cold.
    return all;
  }
}
