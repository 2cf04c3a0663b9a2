package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;

/**
 * Tests against the one stack of this run. Each test starts with no box and no origin. The
 * services' logs end up in {@code e2e/target/logs}.
 */
abstract class EndToEnd {
  static final World world =
      World.start("-Dio.netty.leakDetection.level=paranoid", Path.of("target/logs"));
  static final Stack stack = world.stack();
  static final Internet internet = world.internet();
  static final Api api = stack.api();

  /** A value that occurs nowhere else, so that a test can search for it. */
  static String newSecret() {
    return "sk-" + UUID.randomUUID();
  }

  @AfterEach
  void removeBoxesAndOrigins() {
    internet.closeServers();
    api.boxes().forEach(Box::delete);
  }

  /**
   * Netty reports a lost buffer at the first allocation after the collector has found it. A native
   * build has no such check.
   */
  @AfterAll
  static void noServiceLeakedABuffer() {
    for (String service : Stack.NATIVE ? List.<String>of() : Stack.OWN) {
      Host.run("jcmd", Long.toString(stack.pid(service)), "GC.run").output();
      api.get("http://127.0.0.1:" + stack.port(service + "-health") + "/q/health/live").ok();
      assertThat(stack.log(service)).as("the log of " + service).doesNotContain("LEAK:");
    }
  }

  /** Skips the test, or in CI fails it, unless this user namespace maps every id. */
  static void assumeRoot(String reason) {
    boolean root = Host.read(Path.of("/proc/self/uid_map")).strip().endsWith(" 4294967295");
    assertThat(root || !"true".equals(System.getenv("CI"))).as("CI needs root: " + reason).isTrue();
    assumeTrue(root, reason);
  }
}
