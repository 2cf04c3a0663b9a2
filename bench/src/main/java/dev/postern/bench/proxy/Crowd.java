package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Api;
import dev.postern.e2e.Box;
import dev.postern.e2e.Stack;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A node with 1,000 boxes, in a stack of its own: what they cost, and what they slow down. */
final class Crowd implements Workload {
  private static final String CONFIG =
      """
      {"rules": [{"name": "shared", "match_hosts": ["%s"], "headers": [
        {"name": "Authorization", "type": "workspace_secret", "value": "Bearer {TOKEN}"}]}]}
      """
          .formatted(Origin.WEB.host());

  @Override
  public void run(Lab lab) {
    Stack stack = lab.world().addStack(Stack.CHECKOUT, Map.of());
    Api api = stack.api();
    int count = lab.effort().boxes();
    lab.serve(Origin.WEB);
    api.putSecret("TOKEN", "the-first-token");
    Stream.generate(() -> api.box(CONFIG)).limit(count / 10).forEach(Box::delete); // Warms up.

    var boxes = new ArrayList<Box>();
    double memory = availableMebibytes();
    Samples first = create(api, count / 10, boxes);
    create(api, count - 2 * (count / 10), boxes);
    Samples last = create(api, count / 10, boxes);
    System.out.printf(
        "%n%,d idle boxes%n  %.2f MiB each; the node has %.0f MiB resident%n  create, ms: the first tenth %s, the last %s%n",
        count,
        (memory - availableMebibytes()) / count,
        new ResidentMemory(stack.pid("proxy-node")).mebibytes(),
        first.summary("%.0f"),
        last.summary("%.0f"));

    var rotations = new Samples();
    for (int round = 0; round < lab.effort().rounds(); round++) {
      String token = UUID.randomUUID().toString();
      rotations.addMillisOf(() -> api.putSecret("TOKEN", token));
      for (Box box : List.of(boxes.getLast(), boxes.get(round))) {
        box.run("curl --fail " + Origin.WEB.url("expect?token=" + token)).output();
      }
    }
    System.out.printf("  a secret's rotation in all, ms: %s%n", rotations.summary("%,.0f"));

    var nodes = new LinkedHashMap<String, Proxy>();
    nodes.put("alone", new PosternProxy(lab, lab.stack(), Origin.WEB));
    nodes.put("in the crowd", new PosternProxy(lab, stack, Origin.WEB));
    new Throughput("One busy box", "requests", H2load.HTTP_1).compare(lab, nodes);
    stack.down();
  }

  private static Samples create(Api api, int count, List<Box> boxes) {
    var millis = new Samples();
    for (int i = 0; i < count; i++) {
      millis.addMillisOf(() -> boxes.add(api.box(CONFIG)));
    }
    return millis;
  }

  /** The whole machine's, so the kernel's objects and every service's growth are counted. */
  private static double availableMebibytes() {
    return ResidentMemory.mebibytesIn(Path.of("/proc/meminfo"), "MemAvailable");
  }
}
