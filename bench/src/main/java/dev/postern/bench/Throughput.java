package dev.postern.bench;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Requests for each CPU-second of a proxy, which leaves out the client and the origin.
 *
 * @param load h2load's options and URL
 * @param subject the proxy that is compared with each of the others
 * @param file the one that is downloaded, if any. Its code is little, and is compiled sooner
 */
record Throughput(String title, String load, String subject, String file) implements Workload {
  Throughput(String title, String h2loadOptions) {
    this(title, h2loadOptions + " https://" + Lab.ORIGIN + "/", "postern", "");
  }

  static Throughput ofDownloads(String title, String file) {
    return new Throughput(
        title, "--h1 --clients=4 https://" + Lab.ORIGIN + "/" + file, "postern", file);
  }

  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    System.out.printf(
        "%n%s, requests per CPU-second: median (range) of %d rounds of %d s%n",
        title, effort.rounds(), effort.roundSeconds());
    int warmUp = Math.ceilDiv(effort.warmUpSeconds(), file.isEmpty() ? 1 : 4);
    proxies.values().forEach(proxy -> rate(lab, proxy, proxy.warmsUp() ? warmUp : 1));

    var rates = new LinkedHashMap<String, Samples>();
    for (int round = 0; round < effort.rounds(); round++) {
      proxies.forEach((name, proxy) ->
          rates
              .computeIfAbsent(name, _ -> new Samples())
              .add(rate(lab, proxy, effort.roundSeconds())));
    }

    rates.forEach((name, rate) -> System.out.printf("  %-16s %s%n", name, rate.summary("%,.0f")));
    Samples ours = rates.remove(subject);
    if (ours != null) {
      rates.forEach((name, rate) ->
          System.out.printf(
              "  %-16s %s%n", subject + " / " + name, ours.over(rate).summary("%.2f")));
    }
  }

  private double rate(Lab lab, Proxy proxy, int seconds) {
    String arguments =
        "--duration=%d --tls13-ciphers=%s %s".formatted(seconds, LoadReport.CIPHER, load);
    Duration before = proxy.cpuTime();
    String report = proxy.load(arguments).output();
    Duration used = proxy.cpuTime().minus(before);
    return LoadReport.goodReplies(report, lab.sizeOf(file)) / (used.toNanos() / 1e9);
  }
}
