package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A backup opens whole in a new stack: today's, and the one that each release left in {@code
 * stored}.
 */
class BackupTest extends EndToEnd {
  private static final Path STORED = Stack.CHECKOUT.resolve("e2e/src/test/stored");

  @RegisterExtension final Servers servers = new Servers(world);

  @AfterEach
  void stopTheOtherStacks() {
    world.others().forEach(Stack::down);
  }

  static Stream<Path> releases() throws IOException {
    try (var folders = Files.list(STORED)) {
      return folders.filter(Files::isDirectory).toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void whatAReleaseStoredOpens(Path backup) {
    assumeRoot("its files have the owners that a root node gives");
    Belongings.assertKept(restore(backup).api(), internet);
  }

  /** Leaves the backup in {@code e2e/target/backup}, to be kept as a release's. */
  @Test
  @Tag("full")
  void aBackupOfARunningStackIsRestoredElsewhere() {
    Path backup = Path.of("target/backup").toAbsolutePath();
    Host.run("rm", "-rf", backup.toString()).output();
    Stack original = world.addStack(Stack.CHECKOUT, Map.of());
    Belongings.store(original.api(), internet, new ImageRegistry(world, servers));

    original.command("backup", backup.toString()).output();

    assertThat(original.command("restore", backup.toString()).stderr()).contains("is not empty");
    // The original runs on, as in a drill, but without the snapshots that the copy must not borrow.
    Host.run("rm", "-rf", original.home().resolve("node/snapshots").toString()).output();
    Belongings.assertKept(restore(backup).api(), internet);
  }

  @Test
  @Tag("full")
  void aDatabaseThatGoesBackUnderARunningNodeIsStillObeyed(@TempDir Path dir) {
    var witness = new Witness(api, internet);
    Box box = witness.box("changed");
    Box woken = api.box();
    api.send("POST", woken.path() + "/stop", "").ok();
    stack.command("backup", dir + "/backup").output();
    for (int number = 1; number <= 3; number++) {
      box.patch(Witness.config("changed", number)).ok();
    }
    woken.run("echo since >/dev/shm/work").output();

    stack.query("drop schema public cascade; create schema public");
    stack.query("\\i '" + dir + "/backup/database.sql'");

    // Its old opaque value is gone from Vault. It fails its rule, and nothing else.
    await().atMost(Duration.ofSeconds(30)).until(() -> woken.status().equals("ready"));
    assertThat(woken.run("cat /dev/shm/work").output()).isEqualTo("since");
    await()
        .untilAsserted(() ->
            assertThat(box.run("curl https://keyed.test").output())
                .contains("its opaque value was deleted"));
    assertThat(box.status("https://plain.test")).isEqualTo(200);
    box.patch(Witness.config("changed", 9)).ok();
    assertThat(Witness.ask(box).config()).isEqualTo(9);
  }

  private static Stack restore(Path backup) {
    Stack restored = world.newStack(Stack.CHECKOUT, Map.of());
    restored.command("restore", backup.toString()).output();
    restored.up();
    return restored;
  }
}
