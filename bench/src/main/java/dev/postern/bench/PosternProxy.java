package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Result;
import java.time.Duration;
import java.util.stream.Stream;

/** The node as shipped, loaded from inside a sandbox. */
final class PosternProxy implements Proxy {
  private final Lab lab;
  private final Box box;

  PosternProxy(Lab lab) {
    this(lab, lab.newBox());
  }

  PosternProxy(Lab lab, Box box) {
    this.lab = lab;
    this.box = box;
  }

  @Override
  public Result load(String arguments) {
    return box.run(lab.h2load() + " " + arguments, Duration.ofMinutes(5));
  }

  @Override
  public boolean warmsUp() {
    return true;
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return Stream.of(ProcessHandle.of(lab.world().stack().pid("proxy-node")).orElseThrow());
  }
}
