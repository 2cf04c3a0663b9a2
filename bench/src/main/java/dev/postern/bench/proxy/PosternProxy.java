package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import dev.postern.e2e.Stack;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.stream.Stream;

/** The node as shipped, loaded from inside a sandbox. */
record PosternProxy(Stack stack, Box box, Origin origin) implements Proxy {
  /** With an allow list of the one origin, and a header rule if that is decrypted. */
  PosternProxy(Lab lab, Stack stack, Origin origin) {
    this(lab, stack, origin, Configs.plain(origin));
  }

  PosternProxy(Lab lab, Stack stack, Origin origin, JsonObject config) {
    lab.serve(origin);
    this(stack, stack.api().box(config.encode()), origin);
  }

  @Override
  public String run(String program, String arguments) {
    return box.run(program + " " + arguments, Duration.ofMinutes(5)).output();
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return Stream.of(ProcessHandle.of(stack.pid("proxy-node")).orElseThrow());
  }

  @Override
  public double compilerSeconds() {
    String script =
        "cd /proc/$0/task; grep -ls CompilerThre */comm | sed s/comm/schedstat/ | xargs -r cut -d' ' -f1";
    return Host.run("sh", "-c", script, Long.toString(stack.pid("proxy-node")))
        .stdout()
        .lines()
        .mapToDouble(nanos -> Long.parseLong(nanos) / 1e9)
        .sum();
  }

  @Override
  public void close() {
    box.delete();
  }
}
