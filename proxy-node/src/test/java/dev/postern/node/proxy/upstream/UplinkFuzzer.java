package dev.postern.node.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.HostName;
import dev.postern.policy.InvalidInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The operator's settings for the way out: a proxy's URL | its exceptions | a hosts file. */
public final class UplinkFuzzer {
  private UplinkFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    List<String> fields = Fuzz.fields(input, 3).stream().map(Fuzz::text).toList();
    try {
      var proxy = UpstreamProxy.parse(fields.get(0), fields.get(1), false);
      assertThat(UpstreamProxy.parse("http://" + proxy.at(), "", false).at()).isEqualTo(proxy.at());
      assertThat(proxy.carries(Destination.parse("127.0.0.1", Destination.HTTP))).isFalse();
    } catch (InvalidInput e) {
      assertThat(e.getMessage())
          .matches("(?s)POSTERN_UPSTREAM_(NO_PROXY: .*|PROXY: write it as \\S+)");
    }
    Path file =
        Files.writeString(
            Fuzz.folder().resolve("hosts"), fields.get(2) + "\n203.0.113.9 last.test");
    try {
      assertThat(new HostsFile(file).lookUp(new HostName("last.test")))
          .endsWith(Address.parse("203.0.113.9"));
    } catch (InvalidInput e) {
      assertThat(e.getMessage()).containsPattern("^POSTERN_HOSTS_FILE: .*: line \\d+: ");
    }
  }
}
