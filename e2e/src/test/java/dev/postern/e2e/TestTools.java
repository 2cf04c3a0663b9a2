package dev.postern.e2e;

import java.nio.file.Path;

/** The programs that {@code ./dev test} installs. The node and its boxes see the same files. */
final class TestTools {
  static final Path PREFIX = World.TOOLS.resolve("envs/test");

  private TestTools() {}

  /** A bash script that has them on its {@code PATH}, and stops at its first failure. */
  static String script(String commands) {
    return "set -eo pipefail; PATH='%s/bin':$PATH:'%s/bin'\n%s"
        .formatted(PREFIX, World.TOOLS, commands);
  }
}
