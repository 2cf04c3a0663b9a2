package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** grpcurl sees the same messages, statuses and trailers with the proxy as without it. */
class GrpcurlTest extends EndToEnd {
  private static final String TRAILER = "x-checksum: c0ffee";

  @RegisterExtension final Servers servers = new Servers(world);

  private Comparison comparison;

  @BeforeEach
  void startTheServer() {
    comparison = Comparison.against(world, servers, "grpc.js");
    Host.write(
        world.shared().resolve("echo.proto"), Host.read(Servers.SOURCES.resolve("echo.proto")));
  }

  @Test
  void aUnaryCall() {
    assertThat(call("Unary", "note hello")).containsSubsequence("hello", TRAILER, "exit 0");
  }

  @Test
  void aStreamOfReplies() {
    assertThat(call("Words", "note 'one two three'"))
        .containsSubsequence("\"one\"", "\"two\"", "\"three\"", TRAILER, "exit 0");
  }

  @Test
  void aTwoWayStreamWhoseSecondMessageWaitsForTheFirstReply() {
    String turns = "note ping; until grep -qs ping transcript; do sleep 0.05; done; note pong";

    assertThat(call("Chat", turns)).containsSubsequence("ping", "pong", TRAILER, "exit 0");
  }

  @Test
  void anErrorAfterAReply() {
    assertThat(call("Fail", "note partial"))
        .containsSubsequence("partial", TRAILER, "Code: NotFound", "Message: 100% gone");
  }

  @Test
  void anErrorThatIsOnlyTrailers() {
    assertThat(call("Fail", "echo {}"))
        .containsSubsequence(TRAILER, "0 responses", "Code: NotFound", "Message: 100% gone");
  }

  /** All that grpcurl prints of the reply but its date, which must be the same both ways. */
  private String call(String method, String messages) {
    String script =
        """
        note() { printf '{"text": "%%s"}\\n' "$1"; }
        { %s; } | grpcurl -v -import-path "$SHARED" -proto echo.proto -authority %s \
          -H "$CREDENTIAL" -d @ $TARGET:443 Echo/%s &>transcript && status=0 || status=$?
        sed '/^authorization:/d; /^date:/d' transcript
        echo exit $status
        """
            .formatted(messages, Comparison.HOST, method);
    String transcript = comparison.throughTheProxy(script);
    assertThat(transcript).isEqualTo(comparison.alone(script));
    return transcript;
  }
}
