package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code postern-stack} promises an operator, mostly tried on a second stack. */
@Tag("full")
class StackScriptTest extends EndToEnd {
  private final Stack second;

  StackScriptTest(@TempDir Path dir) {
    second = new Stack(Path.of("").toAbsolutePath().relativize(dir.resolve("a home")), Map.of());
  }

  @AfterEach
  void stopTheSecondStack() {
    second.down();
  }

  @Test
  void theDemoShowsItsFiveStepsAndCleansUp(@TempDir Path temporary) {
    var demo = new Stack(second.home(), Map.of("TMPDIR", temporary.toString()));

    assertThat(demo.command("demo").output()).contains("Authorization: Bearer sk-demo-", "5. ");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void noSecretOfTheStackIsInALogOrOnACommandLine() {
    String[] secrets = {
      api.key(),
      stack.vaultRootToken(),
      Host.read(stack.home().resolve("vault/keys/secrets-service-token")),
      Host.read(stack.home().resolve("config/postgres-password")).strip()
    };

    assertThat(stack.logs()).doesNotContain(secrets);
    assertThat(Host.run("ps", "-eww", "-o", "args").output())
        .contains("run/sandbox-api.app")
        .doesNotContain(secrets);
  }

  @Test
  void aStackTakesFreePortsAndMovesIfItLosesThem() throws IOException {
    second.command("up", "vault").output();
    int taken = second.port("vault");
    assertThat(taken).isNotEqualTo(stack.port("vault"));
    second.down();

    try (var _ = new ServerSocket(taken, 1, InetAddress.getLoopbackAddress())) {
      assertThat(second.command("up", "vault").stderr()).contains("the endpoint changes");
    }

    assertThat(second.port("vault")).isNotIn(taken, stack.port("vault"));
    assertThat(second.vault(second.vaultRootToken(), "secrets", "list").output())
        .contains("postern/");
  }

  @Test
  void upNeverOverwritesTheOnlyCopyOfAKey() {
    second.command("up", "vault").output();
    second.down();
    String apiKey = second.api().key();
    String rootToken = second.vaultRootToken();
    Path env = second.home().resolve("env");
    Host.write(env, "export LANGSMITH_API_KEY=\"" + apiKey + "\"\r\n");
    Host.run("rm", "-r", second.home().resolve("vault/data").toString()).output();

    assertThat(second.command("up", "vault").stderr()).contains("Vault's data is missing");
    assertThat(second.vaultRootToken()).isEqualTo(rootToken);
    assertThat(second.api().key()).isEqualTo(apiKey);

    Host.write(env, "# emptied\n");
    assertThat(second.command("up", "vault").stderr()).contains("LANGSMITH_API_KEY");
  }

  @Test
  void aStrangerWithADeadServicesPidIsLeftAlone() throws IOException {
    second.command("up", "postgres").output();
    second.kill("postgres");
    Process stranger = new ProcessBuilder("sleep", "infinity").start();
    try {
      Host.write(second.home().resolve("run/postgres.pid"), stranger.pid() + "\n");

      second.down();

      assertThat(stranger.isAlive()).isTrue();
    } finally {
      stranger.destroyForcibly().onExit().join();
    }
  }

  @Test
  void aFirstUpThatLostVaultsKeyAsItWasMadeStartsOver() throws IOException {
    second.command("up", "vault").output();
    Path keys = second.home().resolve("vault/keys");
    Files.delete(keys.resolve("init"));
    Host.write(keys.resolve("init.new"), "");

    second.command("up", "vault").output();

    second.vault(second.vaultRootToken(), "token", "lookup").output();
  }

  @Test
  void aVaultWhoseKeyWasPutAwayIsKeptUntilItIsBack() throws IOException {
    second.command("up", "vault").output();
    second.down();
    Path key = second.home().resolve("vault/keys/init");
    Path safe = Files.move(key, second.home().resolveSibling("safe"));

    assertThat(second.command("up", "vault").stderr()).contains("unseal key is missing");

    Files.move(safe, key);
    second.command("up", "vault").output();
  }

  @Test
  void aServiceThatCannotStartShowsWhy() {
    var broken = new Stack(second.home(), Map.of("POSTERN_JAVA_OPTS", "-XX:+NoSuchOption"));

    Result result = broken.command("up", "secrets-service");

    assertThat(result.exitCode()).isNotZero();
    assertThat(result.stderr()).contains("NoSuchOption", "logs/secrets-service.log");
  }

  @Test
  void aMissingFileIsNamedBeforeAnythingStarts() {
    var broken = new Stack(second.home(), Map.of("POSTERN_HOSTS_FILE", "no-such-file"));

    assertThat(broken.command("up").stderr()).contains("POSTERN_HOSTS_FILE names no-such-file");
    assertThat(second.home()).doesNotExist();
  }
}
