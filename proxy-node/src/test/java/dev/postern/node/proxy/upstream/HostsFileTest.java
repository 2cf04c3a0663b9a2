package dev.postern.node.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.policy.Address;
import dev.postern.policy.HostName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostsFileTest {
  private static final HostName NAME = new HostName("api.test");

  @TempDir Path dir;

  private HostsFile of(String content) throws IOException {
    return new HostsFile(Files.writeString(dir.resolve("hosts"), content));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "203.0.113.1 api.test",
        "\ufeff203.0.113.1\tAPI.test.\r\n",
        "# note\n\n  203.0.113.1\u00a0a.test api.test # why\n"
      })
  void aFileIsReadHoweverItWasSaved(String content) throws IOException {
    assertThat(of(content).lookUp(NAME)).containsExactly(Address.parse("203.0.113.1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"api.test 203.0.113.1", "203.0.113.1", "203.0.113.1:443 api.test"})
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> of("# first\n" + line))
        .hasMessageContainingAll("POSTERN_HOSTS_FILE", "line 2");
  }

  @Test
  void aChangeIsSeenAndABrokenOneChangesNothing() throws IOException {
    HostsFile hosts = of("");
    Files.writeString(dir.resolve("hosts"), "203.0.113.1 api.test\n2001:db8::1 api.test\n");
    assertThat(hosts.lookUp(NAME)).hasSize(2);
    Files.writeString(dir.resolve("hosts"), "broken");
    assertThat(hosts.lookUp(NAME)).hasSize(2);
  }
}
