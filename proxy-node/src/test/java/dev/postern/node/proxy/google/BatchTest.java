package dev.postern.node.proxy.google;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.policy.GoogleActions;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.nio.ByteBuffer;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static final String PART =
      "--b\r\nContent-Type: application/http\r\n\r\n%s HTTP/1.1\r\nauthorization: Bearer postern-placeholder\r\n\r\n";
  private static final HttpRequest HEAD =
      new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/batch");

  private static String check(String body, boolean isForm) {
    ByteBuffer bytes = ISO_8859_1.encode(body);
    Batch.check(HEAD, bytes, isForm, new GoogleActions(List.of()));
    return ISO_8859_1.decode(bytes).toString();
  }

  @Test
  void harmlessCallsPassWithoutThePlaceholderThatWouldOverrideTheToken() {
    String batch = PART.formatted("DELETE /storage/v1/b/x/o/a%3AsignJwt").repeat(1_000);

    assertThat(check(batch, false)).isEqualTo(batch.replace("authorization", "x-placeholder"));
  }

  @Property(seed = "1", tries = 60)
  void aCallForCredentialsIsFoundHoweverItIsWritten(
      @ForAll("starts") String start, @ForAll @IntRange(max = 200_000) int padding) {
    String call =
        start + "v1/projects/-/serviceAccounts/a:generateAccessToken?x=" + "x".repeat(padding);

    assertThatThrownBy(() -> check(PART.formatted("GET /fine") + PART.formatted(call), false))
        .hasMessageContaining("generateAccessToken");
  }

  @Test
  void aFormThatMakesAKeyAndABatchPastItsLimitAreRefused() {
    assertThatThrownBy(() -> check("UserName=a&Action=Create%41ccessKey", true))
        .hasMessageContaining("createHmacKey");
    assertThatThrownBy(() -> check("/\n".repeat(2_001), false)).hasMessageContaining("2000 calls");
  }

  @Provide
  Arbitrary<String> starts() {
    return Arbitraries.of("POST /", " post \t/", "POST https://iam.googleapis.com/", "POST ", "/");
  }
}
