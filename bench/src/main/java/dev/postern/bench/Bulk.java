package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import dev.postern.e2e.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    int mebibytes = effort.bulkMebibytes();
    var transfers = new ArrayList<Transfer>();
    for (String version : List.of("1.1", "2")) {
      transfers.addAll(prepare(lab.world(), version, (long) mebibytes * MEBIBYTE));
    }

    // The first pass also pays for a JVM that compiles its code and first touches its heap.
    var memory = new ResidentMemory(lab.world().stack().pid("proxy-node"));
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

  /** Starts an origin that speaks only this version, and a box that may use it. */
  private static List<Transfer> prepare(World world, String version, long bytes) {
    String file = world.shared().resolve("bulk").toString();
    Host.run("truncate", "--size=" + bytes, file).output();
    String host = "http" + version + ".bulk.test";
    Server.go(world, host, "bulk", file, version);
    Box box = world.stack().api().boxAuthorizedFor(host, Lab.AUTHORIZATION);

    String curl = "curl -sS --fail --http%s https://%s/body".formatted(version, host);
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
