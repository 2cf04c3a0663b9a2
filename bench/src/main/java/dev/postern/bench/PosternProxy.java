package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Result;
import dev.postern.e2e.Stack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** The node as shipped, loaded from inside a sandbox. */
final class PosternProxy implements Proxy {
  private final Lab lab;
  private final Stack stack;
  private final Box box;

  PosternProxy(Lab lab) {
    this(lab, lab.newBox());
  }

  PosternProxy(Lab lab, Box box) {
    this(lab, lab.world().stack(), box);
  }

  private PosternProxy(Lab lab, Stack stack, Box box) {
    this.lab = lab;
    this.stack = stack;
    this.box = box;
  }

  /** That checkout's JVM build, in a stack of its own. */
  static PosternProxy onTheJvm(Lab lab, Path checkout) {
    Stack stack = lab.world().addStack(checkout, Map.of("POSTERN_BUILD", "jvm"));
    return new PosternProxy(
        lab, stack, stack.api().boxAuthorizedFor(Lab.ORIGIN, Lab.AUTHORIZATION));
  }

  @Override
  public Result load(String arguments) {
    return box.run(lab.h2load() + " " + arguments, Duration.ofMinutes(5));
  }

  @Override
  public boolean warmsUp() {
    return !Stack.NATIVE || !stack.equals(lab.world().stack());
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return Stream.of(ProcessHandle.of(stack.pid("proxy-node")).orElseThrow());
  }
}
