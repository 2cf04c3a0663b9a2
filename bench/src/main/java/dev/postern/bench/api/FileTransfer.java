package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** One large file into a box and out again. The SDK holds it whole, and curl streams it. */
final class FileTransfer implements Workload {
  @Override
  public void run(Lab lab) {
    Plan.Effort effort = lab.effort();
    long bytes = (long) effort.bulkMebibytes() << 20;
    Path file = lab.shared("large");
    Box box = lab.newBox();
    new Latency("A file of 1 KiB", effort.calls())
        .selfTimed("curl upload", () -> curl(box, "upload", "-Ffile=@" + lab.shared("message")))
        .selfTimed("curl download", () -> curl(box, "download", ""))
        .bySdk("writeSmall", box)
        .bySdk("readSmall", box)
        .report();
    Footprint footprint = Footprint.of(lab);
    for (String pass : List.of("first", "second")) {
      footprint.heading("A file of %d MiB, %s pass".formatted(effort.bulkMebibytes(), pass));
      box.run("rm -f file").output();
      // The SDK copies the file several times, and a virtual machine is slow to give unused memory.
      Supplier<Duration> discard = () -> Sdk.time("discard", box, bytes).getFirst();
      footprint.report("SDK write to a sink, cold", bytes, discard);
      footprint.report("SDK write", bytes, () -> Sdk.time("write", box, bytes).getFirst());
      footprint.report("SDK write to a sink", bytes, discard);
      footprint.report("SDK read", bytes, () -> Sdk.time("read", box, bytes).getFirst());
      box.run("rm file").output();
      footprint.report("curl upload", bytes, () -> curl(box, "upload", "-Ffile=@" + file));
      footprint.report("curl download", bytes, () -> curl(box, "download", "--limit-rate 0"));
      footprint.report(
          "curl download, slow reader", bytes, () -> curl(box, "download", "--limit-rate 100M"));
    }
    box.delete();
  }

  private static Duration curl(Box box, String call, String options) {
    String command =
        "curl -sS --fail -o /dev/null -w '%%{time_total}' -H 'X-Api-Key: %s' %s '%s/%s?path=file'"
            .formatted(box.api().key(), options, box.dataplaneUrl(), call);
    return Sdk.seconds(Host.run("sh", "-c", command).output());
  }
}
