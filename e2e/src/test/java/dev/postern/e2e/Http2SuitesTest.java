package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/2's own tools find no fault through the proxy that they don't find in the origin alone. */
class Http2SuitesTest extends EndToEnd {
  /** With the node's libraries and loader, Debian's programs run in a box too. */
  private static final String NGHTTP2 =
      "\"$SHARED\"/nghttp2/ld-linux* --library-path \"$SHARED\"/nghttp2 \"$SHARED\"/nghttp2/";

  private static final Pattern FAILED_CASE =
      Pattern.compile(
          "<testcase package=\"([^\"]*)\" classname=\"([^\"]*)\"[^>]*>\\s*<(?:error|failure)");

  /** What Netty's codec settles before the proxy sees a frame. The origin fails these too. */
  private static final List<String> NETTYS_FAILURES =
      List.of(
          "http2/5.1: half closed (remote): Sends a HEADERS frame",
          "http2/5.1: closed: Sends a HEADERS frame",
          "http2/5.1.1: Sends stream identifier that is numerically smaller than previous");

  @RegisterExtension final Servers servers = new Servers(world);

  private Comparison comparison;

  @BeforeAll
  static void shareTheTools() throws IOException {
    Path archive = world.shared().resolve("h2spec.tar.gz");
    try (var bundled =
        Http2SuitesTest.class.getResourceAsStream("/h2spec/2.2.0/h2spec_linux_amd64.tar.gz")) {
      Files.copy(bundled, archive);
    }
    String unpack =
        """
        cd "$0"; tar --no-same-owner -xf h2spec.tar.gz; mkdir nghttp2
        for program in $(command -v nghttp) $(command -v h2load); do
          cp $program $(ldd $program | grep -o '/[^ ]*') nghttp2
        done
        chmod -R a+rX h2spec nghttp2
        """;
    Host.run("sh", "-ec", unpack, world.shared().toString()).output();
  }

  @BeforeEach
  void startTheOrigin() {
    comparison = Comparison.against(world, servers, "http2.js");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--continuation",
        "--padding=255 --data=body",
        "--window-bits=4 --connection-window-bits=16 --header-table-size=0",
        "--data=body --no-content-length --trailer='x-checksum: c0ffee'",
        "--data=body --multiply=20"
      })
  void nghttpGetsTheSameReplies(String options) {
    String script =
        """
        seq 200000 >body
        %snghttp -v -H "$CREDENTIAL" %s https://$TARGET/ >transcript
        grep -ao ':status: [0-9]*' transcript | sort | uniq -c
        %1$snghttp -H "$CREDENTIAL" %2$s https://$TARGET/
        """
            .formatted(NGHTTP2, options);

    assertThat(comparison.throughTheProxy(script))
        .containsPattern(":status: 200\n[0-9a-f]{64}")
        .isEqualTo(comparison.alone(script));
  }

  @Test
  void h2loadCompletesEveryRequest() {
    String script =
        """
        seq 2000 >body
        %sh2load -n 1000 -c 4 -m 50 -d body -H "$CREDENTIAL" https://$TARGET/ |
          grep -E '^(Application protocol|requests|status codes):'
        """
            .formatted(NGHTTP2);

    assertThat(comparison.throughTheProxy(script))
        .contains("protocol: h2", "1000 succeeded", "1000 2xx")
        .isEqualTo(comparison.alone(script));
  }

  @Test
  @Tag("full")
  void h2specFailsNoCaseThatTheOriginPasses() {
    String script =
        "\"$SHARED\"/h2spec --tls --insecure -h $TARGET -j report >log || :; cat report";

    String proxied = comparison.throughTheProxy(script);
    String alone = comparison.alone(script);

    assertThat(List.of(proxied, alone))
        .allSatisfy(report -> assertThat(report.split("<testcase ", -1)).hasSizeGreaterThan(140));
    assertThat(failures(proxied)).isSubsetOf(failures(alone)).isSubsetOf(NETTYS_FAILURES);
  }

  private static List<String> failures(String report) {
    return FAILED_CASE.matcher(report).results().map(c -> c.group(1) + ": " + c.group(2)).toList();
  }
}
