package dev.postern.bench;

import dev.postern.e2e.Box;
import java.util.List;
import java.util.Map;

/** Commands over the SDK's WebSocket: the least that one costs, and a flood of output. */
final class Commands implements Workload {
  private static final long OUTPUT_BYTES = 100_000_000;

  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    Box box = lab.newBox();
    Sdk.reportLatency("run(\"true\")", "run", box, effort);
    Footprint footprint = Footprint.of(lab);
    footprint.heading("100 MB of output, none lost");
    for (String pass : List.of("first", "second")) {
      footprint.report(
          pass + " pass", OUTPUT_BYTES, () -> Sdk.time("output", box, OUTPUT_BYTES).getFirst());
    }
    box.delete();
  }
}
