package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import java.nio.file.Path;
import java.util.List;

/** The least that a command costs, beside a bare {@code runc exec}; and a flood of output. */
final class Commands implements Workload {
  private static final long OUTPUT_BYTES = 100_000_000;

  @Override
  public void run(Lab lab) {
    Box box = lab.newBox();
    String root = "--root=" + lab.stack().home().resolve("node/runc");
    Path process = lab.shared("process.json");
    Host.write(
        process,
        """
        {"args": ["/bin/bash", "-c", "true"], "cwd": "/"}
        """);
    new Latency("run(\"true\")", lab.effort().calls())
        .by(
            "runc exec",
            () -> Host.run("runc", root, "exec", "--process=" + process, box.id()).output())
        .by("REST", () -> box.run("true").output())
        .bySdk("run", box)
        .report();
    Footprint footprint = Footprint.of(lab);
    footprint.heading("100 MB of output, none lost");
    for (String pass : List.of("first", "second")) {
      footprint.report(
          pass + " pass", OUTPUT_BYTES, () -> Sdk.time("output", box, OUTPUT_BYTES).getFirst());
    }
    box.delete();
  }
}
