package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Api;
import dev.postern.e2e.Box;
import dev.postern.e2e.Stack;
import dev.postern.e2e.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How soon each service is ready while the others run, and its memory once it has idled. */
final class Start implements Workload {
  private static final Duration IDLE = Duration.ofSeconds(25);

  @Override
  public void run(Lab lab) {
    Plan.Effort effort = lab.effort();
    Stack stack = lab.stack();
    stack.api().boxes().forEach(Box::delete);
    new Latency("A stack", effort.rounds())
        .by("down", stack::down)
        .by("up", stack::up)
        .by("up, with all running", stack::up)
        .report();
    System.out.printf(
        "%nFrom its start to ready, ms: median (range) of %d; memory after %d s idle%n",
        effort.rounds(), IDLE.toSeconds());
    for (String service : Stack.OWN) {
      stack.kill(service);
      var times = new Samples();
      for (int round = 0; round < effort.rounds(); round++) {
        times.add(Unchecked.get(() -> millisToReady(stack, service)));
      }
      stack.up();
      Unchecked.get(() -> pause(IDLE));
      System.out.printf(
          "  %-16s %-24s %4.0f MiB%n",
          service, times.summary("%,.0f"), new ResidentMemory(stack.pid(service)).mebibytes());
    }
  }

  private static double millisToReady(Stack stack, String service)
      throws IOException, InterruptedException {
    var command = new ArrayList<String>();
    if (service.equals("proxy-node")) {
      command.addAll(List.of(Stack.CHECKOUT + "/deploy/bin/postern-node", stack.home() + "/node"));
    }
    command.addAll(
        stack.launcher(service, stack.home().resolve("config/" + service + ".properties")));
    int port = stack.port(service + "-health");
    long begun = System.nanoTime();
    Process process =
        new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    try {
      while (!isReady(stack.api(), port)) {
        if (!process.isAlive()) {
          throw new IOException(service + " ended before it was ready");
        }
        pause(Duration.ofMillis(5));
      }
      return (System.nanoTime() - begun) / 1e6;
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private static boolean isReady(Api client, int port) {
    try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return client.get("http://127.0.0.1:" + port + "/q/health/ready").status() == 200;
    } catch (IOException _) {
      return false;
    }
  }

  private static Duration pause(Duration time) throws InterruptedException {
    Thread.sleep(time);
    return time;
  }
}
