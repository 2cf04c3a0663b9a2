package dev.postern.bench.proxy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Streams;
import dev.postern.bench.lab.Figure;
import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Server;
import dev.postern.bench.lab.Workload;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a proxy adds to the delay that the same client finds with none, in the same round. */
record Delay(String title, Origin origin, String task, String path) implements Workload {
  private static final String DIRECT = "direct";

  @Override
  public void run(Lab lab) {
    Map<String, Proxy> proxies = Proxies.to(lab, origin);
    proxies
        .values()
        .forEach(proxy -> Rounds.warmUp(lab, proxy, seconds -> measure(lab, proxy, seconds)));
    var names = new ArrayList<>(proxies.keySet());
    names.add(DIRECT);
    var rounds = ArrayListMultimap.<String, JsonObject>create();
    Rounds.take(
        lab,
        names,
        name -> rounds.put(name, measure(lab, proxies.get(name), lab.effort().roundSeconds())));
    for (String rank : List.of("median", "p99")) {
      Map<String, Samples> added = Rounds.samplesFor(proxies.keySet());
      added.forEach((name, samples) ->
          Streams.forEachPair(
              rounds.get(name).stream(),
              rounds.get(DIRECT).stream(),
              (through, direct) -> samples.add(through.getDouble(rank) - direct.getDouble(rank))));
      lab.results().add(new Figure(title + ", " + rank, "µs added", true, added));
    }
    System.out.println("  With no proxy, µs: " + rounds.get(DIRECT));
    proxies.values().forEach(Proxy::close);
  }

  private JsonObject measure(Lab lab, @Nullable Proxy proxy, int seconds) {
    String client = lab.shared("load").toString();
    String arguments = Load.arguments(lab, origin, task, path, seconds);
    return new JsonObject(
        proxy != null
            ? proxy.run(client, arguments)
            : Peer.runAt(
                new Server(lab.world(), origin.host(), origin),
                client,
                "'--authorization=%s' %s".formatted(Lab.AUTHORIZATION, arguments)));
  }
}
