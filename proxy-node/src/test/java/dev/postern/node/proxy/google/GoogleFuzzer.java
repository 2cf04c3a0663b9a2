package dev.postern.node.proxy.google;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.GoogleActions;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Paths;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.nio.ByteBuffer;
import java.util.List;

/** A request to Google: its path | its body | the reply that gives its token. */
public final class GoogleFuzzer {
  private static final GoogleActions ACTIONS = new GoogleActions(List.of());
  private static final Metadata METADATA = new Metadata("a@p.test", "p", List.of("scope"));
  private static final HttpRequest HEAD =
      new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/batch");
  private static final String MINTS = "/v1/[\\w/@.-]+:generateAccessToken";

  private GoogleFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 3);
    String path = fields.get(0);
    if (ACTIONS.check(path, false).isEmpty()) {
      assertThat(Paths.decode(path)).doesNotMatch(MINTS);
    }
    checkBody(fields.get(1), !GoogleActions.isBatch(path));
    Fuzz.watch(() -> {
      var client = new EmbeddedChannel();
      var _ = MetadataServer.serve(client, METADATA, Budget.ofBodies(1L << 30).new Share());
      Fuzz.send(List.of("GET " + path + " HTTP/1.1\r\n\r\n"), client);
      client.finishAndReleaseAll();
    });
    try {
      assertThat(new TokenGrant().read(200, Fuzz.bytes(fields.get(2)))).isNotNull();
    } catch (InvalidInput e) {
      assertThat(e.getMessage())
          .matches("it answered 200(, [a-z_]+| with no access_token)|a header value .*");
    }
  }

  private static void checkBody(String body, boolean isForm) {
    byte[] checked = Fuzz.bytes(body);
    try {
      Batch.check(HEAD, ByteBuffer.wrap(checked), isForm, ACTIONS);
    } catch (Refused _) {
      return;
    }
    List<String> lines = new String(checked, ISO_8859_1).lines().toList();
    if (isForm) {
      assertThat(Paths.decode(body)).doesNotContain("Action=CreateAccessKey");
    } else {
      assertThat(lines)
          .noneMatch(line -> line.matches("POST " + MINTS + " HTTP/1.1"))
          .doesNotContain("authorization: Bearer " + Metadata.TOKEN);
    }
  }
}
