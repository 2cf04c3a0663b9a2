package dev.postern.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A running stack and its internet, which last until this JVM ends.
 *
 * @param dir a temporary folder that holds all of it
 * @param shared a folder that every sandbox sees, read-only and at the same path, as it does {@link
 *     #TOOLS}
 */
public record World(Path dir, Path shared, Stack stack, Internet internet, List<Stack> others) {
  /** The pinned programs from conda-forge, under {@code bin}. */
  public static final Path TOOLS =
      Path.of(Objects.requireNonNull(System.getenv("POSTERN_CACHE"), "use ./dev"), "tools");

  /** The services' logs are copied to {@code logs} at the end. */
  public static World start(String javaOptions, Path logs) {
    Path dir = Unchecked.get(() -> Files.createTempDirectory("postern-"));
    Path shared = Unchecked.get(() -> Files.createDirectory(dir.resolve("shared")));
    var internet = new Internet(dir);
    var settings = new HashMap<>(internet.settings());
    settings.put("POSTERN_SHARED_DIRS", shared + "," + TOOLS);
    settings.put("POSTERN_JAVA_OPTS", javaOptions);
    var world =
        new World(
            dir, shared, new Stack(dir.resolve("the home"), settings), internet, new ArrayList<>());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> world.end(logs)));
    world.stack.up();
    return world;
  }

  /** One more running stack on the same internet, of that checkout and with these settings too. */
  public Stack addStack(Path checkout, Map<String, String> more) {
    newStack(checkout, more).up();
    return others.getLast();
  }

  /** The same, not yet started. Its home does not exist. */
  public Stack newStack(Path checkout, Map<String, String> more) {
    others.add(stack.at(checkout, dir.resolve("home " + others.size()), more));
    return others.getLast();
  }

  private void end(Path logs) {
    others.forEach(Stack::down);
    stack.down();
    Host.run("cp", "-rT", stack.home().resolve("logs").toString(), logs.toString()).output();
    Host.run("rm", "-rf", "--one-file-system", dir.toString()).output();
  }
}
