package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One large body through the node, decrypted: its speed, and what it adds to the node's memory. */
final class Bulk implements Workload {
  private static final int MEBIBYTE = 1 << 20;
  private static final int UNLIMITED = 0;
  private static final int SLOW = 100 * MEBIBYTE;

  /** The command prints how many bytes arrived, and the version of HTTP that it spoke. */
  private record Transfer(String title, Box box, String command, String expected) {
    void run() {
      String printed = box.run(command).output();
      if (!printed.equals(expected)) {
        throw new IllegalStateException(
            "%s gave '%s', not '%s'".formatted(title, printed, expected));
      }
    }
  }

  @Override
  public void run(Lab lab) {
    Plan.Effort effort = lab.effort();
    int mebibytes = effort.bulkMebibytes();
    var transfers = new ArrayList<Transfer>();
    transfers.addAll(prepare(lab, Origin.APP_HTTP_1, "1.1"));
    transfers.addAll(prepare(lab, Origin.APP_HTTP_2, "2"));

    // The first pass also pays for a JVM that compiles its code and first touches its heap.
    var memory = new ResidentMemory(lab.stack().pid("proxy-node"));
    for (String pass : List.of("first", "second")) {
      System.out.printf(
          "%nBodies of %d MiB, %s pass, from %.0f MiB resident: speed, and peak memory added%n",
          mebibytes, pass, memory.mebibytes());
      for (Transfer transfer : transfers) {
        long start = System.nanoTime();
        double added = memory.riseDuring(transfer::run);
        double speed = mebibytes / ((System.nanoTime() - start) / 1e9);
        System.out.printf("  %-32s %,5.0f MiB/s %6.1f MiB%n", transfer.title(), speed, added);
      }
    }
    transfers.stream().map(Transfer::box).distinct().forEach(Box::delete);
  }

  /** The origin speaks only this version. */
  private static List<Transfer> prepare(Lab lab, Origin origin, String version) {
    Path file = lab.shared("large");
    long bytes = file.toFile().length();
    Box box = new PosternProxy(lab, lab.stack(), origin).box();
    String curl = "curl -sS --fail --http%s %s".formatted(version, origin.url("large"));
    String download =
        curl + " --limit-rate %d -o /dev/null -w '%%{size_download} %%{http_version}'";
    String upload = curl + "?rate=%d -T %s -w ' %%{http_version}'";
    String expected = bytes + " " + version;
    var transfers = new ArrayList<Transfer>();
    for (int rate : List.of(UNLIMITED, SLOW)) {
      String title = "HTTP/" + version + " %s" + (rate == SLOW ? ", slow reader" : "");
      transfers.add(
          new Transfer(title.formatted("download"), box, download.formatted(rate), expected));
      transfers.add(
          new Transfer(title.formatted("upload"), box, upload.formatted(rate, file), expected));
    }
    return transfers;
  }
}
