package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The configs and commands of {@code docs/agents.md} work as the page gives them. */
class AgentsTest extends EndToEnd {
  private static final Path AGENTS = TestTools.PREFIX.resolve("agents/node_modules");

  @RegisterExtension final Servers servers = new Servers(world);

  private final String key = newSecret();

  @Test
  @Tag("full")
  void claudeCodeFinishesATurn() {
    takeATurn("Claude Code", "api.anthropic.com", "ANTHROPIC_API_KEY");
  }

  @Test
  @Tag("full")
  void codexFinishesATurn() {
    takeATurn("Codex", "api.openai.com", "OPENAI_API_KEY");
  }

  /** dbt's adapter connects through libpq, so psql stands in for it, with the profile's values. */
  @Test
  void dbtsProfileReachesItsDatabaseAndItsPackages() {
    servers.start("db.example.com", 5432, "\"$SOURCES\"/postgres.sh", Map.of("PASSWORD", key));
    internet.https("hub.getdbt.com");
    Box box = api.create(Manual.example("agents", "dbt", "json"));
    String connection =
        Pattern.compile("(?m)^ +(host|port|user|dbname|sslmode): (\\S+)$")
            .matcher(Manual.example("agents", "dbt", "yaml"))
            .results()
            .map(field -> field.group(1) + "=" + field.group(2))
            .collect(joining(" "));

    String psql = "PGPASSWORD=%s psql '%s' -Atc 'SELECT user'".formatted(key, connection);
    assertThat(box.run(TestTools.script(psql)).output()).isEqualTo("analyst");
    assertThat(box.status("https://hub.getdbt.com")).isEqualTo(200);
    assertThat(box.status("https://example.com")).isEqualTo(403);
  }

  private void takeATurn(String agent, String host, String secretName) {
    api.putSecret(secretName, key);
    Servers.Server model = servers.node(host, "model.js", Map.of("KEY", key));
    Box box = api.create(Manual.example("agents", agent, "json"));
    // Claude Code's install script, which npm was told to skip, would make the first link.
    box.run(
            "ln -s %1$s/@anthropic-ai/claude-code-linux-*/claude %1$s/.bin/codex /usr/local/bin"
                .formatted(AGENTS))
        .output();

    Result turn =
        box.run(TestTools.script(Manual.example("agents", agent, "sh")), Duration.ofMinutes(2));

    assertThat(turn.output())
        .as("%s%n%s", turn, model.printed())
        .isEqualTo("The tool said: made-42");
    assertThat(box.run("cat made").output()).isEqualTo("made-42");
    assertThat(model.printed()).doesNotContain("refused");
    assertThat(box.run("env; cat /proc/*/environ; grep -rah sk- /root /tmp /etc").stdout() + turn)
        .contains("placeholder")
        .doesNotContain(key);
  }
}
