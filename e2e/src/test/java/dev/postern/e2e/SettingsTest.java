package dev.postern.e2e;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A missing or wrong setting stops a service at its start, and is named. */
@Tag("full")
class SettingsTest extends EndToEnd {
  private static final String SECRET = "hunter2-hunter2";

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          sandbox-api, quarkus.datasource.password, pre${hunter2-hunter2}, QUARKUS_DATASOURCE_PASSWORD
          sandbox-api, quarkus.datasource.jdbc.url, , quarkus.datasource.jdbc.url
          sandbox-api, quarkus.datasource.jdbc.url, postgres://me:hunter2-hunter2@127.0.0.1/db, QUARKUS_DATASOURCE_JDBC_URL
          sandbox-api, postern.public-url, example.com, POSTERN_PUBLIC_URL
          sandbox-api, postern.public-url, , postern.public-url
          sandbox-api, postern.operator-key-sha256, hunter2-hunter2, POSTERN_OPERATOR_KEY_SHA256
          sandbox-api, postern.secrets.address, http://127.0.0.1, POSTERN_SECRETS_ADDRESS
          secrets-service, quarkus.vault.authentication.client-token, hunter2-hunter2, CLIENT_TOKEN
          secrets-service, quarkus.vault.authentication.client-token, , CLIENT_TOKEN
          secrets-service, quarkus.vault.url, , QUARKUS_VAULT_URL
          secrets-service, postern.tls.dir, /nowhere, POSTERN_TLS_DIR
          secrets-service, postern.tls.dir, , postern.tls.dir
          secrets-service, postern.shutdown-timeout, soon, postern.shutdown-timeout
          proxy-node, postern.api.address, 127.0.0.1, POSTERN_API_ADDRESS
          proxy-node, postern.node.address, , postern.node.address
          proxy-node, postern.internal-cidrs, 192.0.2.0/33, POSTERN_INTERNAL_CIDRS
          """)
  void isRefused(String service, String setting, String value, String named) {
    String settings =
        Host.read(stack.home().resolve("config/" + service + ".properties"))
            + "quarkus.http.port=9501\nquarkus.http.ssl-port=9502\nquarkus.management.port=9503\n"
            + (service.equals("proxy-node") ? "postern.node.state-dir=" + dir + "/state\n" : "");
    settings = settings.replaceAll("(?m)^" + Pattern.quote(setting) + "=.*", "");
    Path file =
        Host.write(
            dir.resolve("wrong.properties"),
            settings + (value == null ? "" : setting + "=" + value));
    var command = new ArrayList<>(List.of("timeout", "--signal=KILL", "60"));
    command.addAll(stack.launcher(service, file));

    Result result = Host.run(Map.of(), command);

    assertThat(result.stdout() + result.stderr()).contains(named).doesNotContain(SECRET);
    assertThat(result.exitCode()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"postgres, sandbox-api, the database", "vault, secrets-service, Vault"})
  void aServerThatIsNotUpYetIsWaitedFor(String server, String service, String name)
      throws IOException {
    stack.kill(service);
    stack.kill(server);
    Path log = dir.resolve("log");
    Process process =
        new ProcessBuilder(
                stack.launcher(service, stack.home().resolve("config/" + service + ".properties")))
            .redirectOutput(log.toFile())
            .start();
    try {
      await().atMost(1, MINUTES).until(() -> Host.read(log).contains("Waiting for " + name));
      stack.command("up", server).output();
      await().atMost(1, MINUTES).until(() -> Host.read(log).contains("Listening on"));
      api.putSecret("AFTER_THE_WAIT", newSecret());
    } finally {
      process.destroyForcibly().onExit().join();
      stack.up();
    }
  }
}
