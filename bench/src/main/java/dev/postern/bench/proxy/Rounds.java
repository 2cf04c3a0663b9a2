package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.Samples;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Warms proxies up, and has them take turns. */
final class Rounds {
  /** A JVM is warm once its compilers take less than this part of its time. */
  private static final double QUIET = 0.03;

  private Rounds() {}

  static void warmUp(Lab lab, Proxy proxy, IntConsumer loadForSeconds) {
    Plan.Effort effort = lab.effort();
    loadForSeconds.accept(2);
    for (int spent = 2;
        spent < effort.warmUpSeconds() && proxy.compilerSeconds() > 0;
        spent += effort.roundSeconds()) {
      double all = proxy.cpuSeconds();
      double compiling = proxy.compilerSeconds();
      loadForSeconds.accept(effort.roundSeconds());
      if (proxy.compilerSeconds() - compiling < QUIET * (proxy.cpuSeconds() - all)) {
        return;
      }
    }
  }

  /** Each round starts with another contestant, so that none always follows the same one. */
  static void take(Lab lab, Collection<String> names, Consumer<String> turn) {
    var order = new ArrayList<>(names);
    for (int round = 0; round < lab.effort().rounds(); round++) {
      order.forEach(turn);
      Collections.rotate(order, 1);
    }
  }

  static Map<String, Samples> samplesFor(Collection<String> names) {
    var samples = new LinkedHashMap<String, Samples>();
    names.forEach(name -> samples.put(name, new Samples()));
    return samples;
  }
}
