package dev.postern.node.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;

/** What a sandbox sends | what an origin sends. */
public final class Http1Fuzzer {
  private Http1Fuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 2);
    Fuzz.watch(() -> {
      assertThat(granted(Fuzz.pieces(fields.get(0)))).isEqualTo(granted(List.of(fields.get(0))));
      assertThat(reply(Fuzz.pieces(fields.get(1)))).isEqualTo(reply(List.of(fields.get(1))));
    });
  }

  private static List<String> granted(List<String> pieces) {
    return FuzzedPeers.granted(Session::serveHttp1, pieces);
  }

  private static String reply(List<String> pieces) {
    return FuzzedPeers.reply(
        budget -> new Http1Client(new EmbeddedChannel(), budget, _ -> {}), pieces);
  }
}
