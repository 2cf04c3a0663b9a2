package dev.postern.bench;

import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import dev.postern.e2e.Result;
import dev.postern.e2e.Stack;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.nio.file.Files;
import java.util.Map;

/** What all measurements share: a stack, one origin and one client. */
final class Lab {
  static final String ORIGIN = "origin.test";
  static final String AUTHORIZATION = "Bearer sk-bench-0123456789abcdef0123456789abcdef";
  static final int BODY_BYTES = 1024;

  private final World world;

  /** The origin answers 401 to a request without the credential. */
  Lab(World world) {
    this.world = world;
    Nginx.start(
        world,
        ORIGIN,
        "origin.conf",
        Map.of("body", "x".repeat(BODY_BYTES), "files", world.shared().toString()));
    // With its own libraries and loader, the very same client runs in a sandbox and outside.
    String copy =
        """
        program=$(command -v h2load)
        cp "$program" $(ldd "$program" | grep -o '/[^ ]*') "$0"
        find "$1/proxy-node" "$1/sandbox-api" "$1/e2e" -name '*.java' -path '*/src/*' | sort | xargs cat 2>/dev/null | head -c 1M >"$0/text"
        gzip --keep "$0/text"
        """;
    Host.run("sh", "-ec", copy, world.shared().toString(), Stack.CHECKOUT.toString()).output();
  }

  /** Of one of the origin's files, or with none of its usual body. */
  long sizeOf(String file) {
    return file.isEmpty()
        ? BODY_BYTES
        : Unchecked.get(() -> Files.size(world.shared().resolve(file)));
  }

  World world() {
    return world;
  }

  /** A ready box whose requests to the origin get the credential. */
  Box newBox() {
    return world.stack().api().boxAuthorizedFor(ORIGIN, AUTHORIZATION);
  }

  /** Runs the client outside any sandbox, against a proxy at this address. */
  Result loadAt(String address, String arguments) {
    return Host.run("sh", "-c", h2load() + " --connect-to=" + address + " " + arguments);
  }

  /** The client, as the start of a shell command. */
  String h2load() {
    return "%1$s/ld-linux* --library-path %1$s %1$s/h2load".formatted(world.shared());
  }
}
