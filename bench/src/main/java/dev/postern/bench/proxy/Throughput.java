package dev.postern.bench.proxy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.postern.bench.lab.Figure;
import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Workload;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** Work done for each CPU-second of a proxy, which leaves out the client and the origin. */
record Throughput(String title, String unit, Load load) {
  /** Postern beside its peers. */
  Workload to(Origin origin, String... without) {
    return lab -> {
      Map<String, Proxy> proxies = Proxies.to(lab, origin, without);
      lab.results().add(measure(lab, proxies));
      System.out.println(
          "  Most memory resident, MiB: " + Maps.transformValues(proxies, Throughput::peak));
      proxies.values().forEach(Proxy::close);
    };
  }

  /** Boxes with different configs, beside the first of them. */
  void compare(Lab lab, SequencedMap<String, Proxy> boxes) {
    measure(lab, boxes).print(List.of(boxes.firstEntry().getKey()));
    boxes.values().forEach(Proxy::close);
  }

  private Figure measure(Lab lab, Map<String, Proxy> proxies) {
    for (Proxy proxy : proxies.values()) {
      memoryOf(proxy).forEach(ResidentMemory::resetPeak);
      Rounds.warmUp(lab, proxy, seconds -> load.apply(lab, proxy, seconds));
    }
    Map<String, Samples> rates = Rounds.samplesFor(proxies.keySet());
    Rounds.take(
        lab,
        proxies.keySet(),
        name ->
            requireNonNull(rates.get(name))
                .add(rate(lab, requireNonNull(proxies.get(name)), lab.effort().roundSeconds())));
    return new Figure(title, unit + " per CPU-second", false, rates);
  }

  private double rate(Lab lab, Proxy proxy, int seconds) {
    double before = proxy.cpuSeconds();
    return load.apply(lab, proxy, seconds) / (proxy.cpuSeconds() - before);
  }

  private static long peak(Proxy proxy) {
    return Math.round(memoryOf(proxy).mapToDouble(ResidentMemory::peak).sum());
  }

  private static Stream<ResidentMemory> memoryOf(Proxy proxy) {
    return proxy.processes().map(process -> new ResidentMemory(process.pid()));
  }
}
