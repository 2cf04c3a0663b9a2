package dev.postern.bench.lab;

import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import dev.postern.e2e.Stack;
import dev.postern.e2e.World;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What all measurements share: stacks, origins and clients. Each starts when it is first used. */
public final class Lab {
  public static final String AUTHORIZATION = "Bearer sk-bench-0123456789abcdef0123456789abcdef";
  public static final Path RESOURCES = Stack.CHECKOUT.resolve("bench/src/main/resources");
  public static final Path NODE_JS = World.TOOLS.resolve("envs/test/bin/node");
  public static final Path NODE_MODULES = World.TOOLS.resolve("envs/test/npm/node_modules");

  private final World world;
  private final Plan plan;
  private final Results results;
  private final Set<Origin> serving = EnumSet.noneOf(Origin.class);
  private final Map<String, Stack> stacks = new HashMap<>();

  public Lab(World world, Plan plan, Results results) {
    this.world = world;
    this.plan = plan;
    this.results = results;
    stacks.put(Stack.NATIVE ? "native" : "jvm", world.stack());
    script("inputs.sh", world.shared(), Stack.CHECKOUT, World.TOOLS, effort().bulkMebibytes());
  }

  /** Runs one of the resources, and gives what it prints. */
  public static String script(String name, Object... arguments) {
    Stream<Object> argv =
        Stream.concat(Stream.of("sh", RESOURCES.resolve(name)), Stream.of(arguments));
    return Host.run(Map.of(), argv.map(Object::toString).toList()).output();
  }

  public World world() {
    return world;
  }

  public Plan plan() {
    return plan;
  }

  public Plan.Effort effort() {
    return plan.effort();
  }

  public Results results() {
    return results;
  }

  /** A file that origins serve and sandboxes see. */
  public Path shared(String name) {
    return world.shared().resolve(name);
  }

  /** The stack of the build that was asked for. */
  public Stack stack() {
    return world.stack();
  }

  /** Any other name is that checkout's JVM build, in a stack of its own. */
  public Stack stack(String name, Path checkout) {
    return stacks.computeIfAbsent(
        name, _ -> world.addStack(checkout, Map.of("POSTERN_BUILD", "jvm")));
  }

  /** Gives the origin's address. */
  public String serve(Origin origin) {
    if (serving.add(origin)) {
      origin.start(world);
    }
    return world.internet().address(origin.host());
  }

  /** A ready box whose requests to {@link Origin#WEB} get the credential. */
  public Box newBox() {
    serve(Origin.WEB);
    return stack().api().boxAuthorizedFor(Origin.WEB.host(), AUTHORIZATION);
  }
}
