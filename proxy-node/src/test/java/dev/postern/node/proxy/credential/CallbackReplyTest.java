package dev.postern.node.proxy.credential;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.policy.InvalidInput;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class CallbackReplyTest {
  @Property(seed = "1")
  void noReplyGivesAHeaderThatCouldEndItsLine(
      @ForAll("texts") String name, @ForAll("texts") String value) throws IOException {
    HttpHeaders unchecked =
        DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders();
    try {
      CallbackReply.parse(
              new ObjectMapper().writeValueAsBytes(Map.of("headers", Map.of(name, value))))
          .setIn(unchecked);
    } catch (InvalidInput e) {
      assertThat(e.getMessage()).doesNotContain("s3cret");
      return;
    }
    assertThat(unchecked.entries())
        .singleElement()
        .satisfies(header -> {
          assertThat(header.getKey()).matches("[\\w-]+").isNotEqualToIgnoringCase("host");
          assertThat(header.getValue()).isEqualTo(value.strip()).doesNotContain("\r", "\n", "\0");
        });
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of("s3cret", "Host", "-", ":", " ", "\r\n", "\0")
        .list()
        .ofMaxSize(3)
        .map(parts -> String.join("", parts));
  }
}
