package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One large file into a box and out again. The SDK holds it whole, and curl streams it. */
final class FileTransfer implements Workload {
  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    long bytes = (long) effort.bulkMebibytes() << 20;
    String file = lab.world().dir().resolve("upload").toString();
    Host.run("truncate", "--size=" + bytes, file).output();
    Box box = lab.newBox();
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
