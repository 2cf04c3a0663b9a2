package dev.postern.node.proxy.credential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.mask.Needles;
import dev.postern.policy.HeaderName;
import dev.postern.policy.InvalidInput;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;

/** The body of a callback's reply. */
public final class CallbackFuzzer {
  private static final String VALUE = "\":\"marker\"";

  private CallbackFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Headers headers;
    try {
      headers = CallbackReply.parse(input);
    } catch (InvalidInput e) {
      if (!new String(input, UTF_8).replace(VALUE, "").contains("marker")) {
        assertThat(e.getMessage()).doesNotContain("marker");
      }
      return;
    }
    HttpHeaders sent = new DefaultHttpHeaders(); // It refuses what could end a header.
    headers.setIn(sent);
    assertThat(sent.size()).isEqualTo(headers.names().size());
    assertThat(HeaderName.HOP_BY_HOP).noneMatch(sent::contains);
    String token = sent.get("authorization", "");
    if (token.length() >= Needles.MIN_LENGTH) {
      assertThat(headers.secrets())
          .anyMatch(secret ->
              secret.reveal().length >= Needles.MIN_LENGTH
                  && token.contains(new String(secret.reveal(), ISO_8859_1)));
    }
    var _ = new Needles(headers.secrets());
  }
}
