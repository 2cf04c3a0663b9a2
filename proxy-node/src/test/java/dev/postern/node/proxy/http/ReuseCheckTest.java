package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ReuseCheckTest {
  @Property(seed = "1")
  void aRequestLineIsFoundHoweverTheBodyIsCut(@ForAll("chunks") List<String> chunks) {
    var check = new ReuseCheck(request(HttpMethod.POST));
    chunks.forEach(chunk -> check.sending(Unpooled.copiedBuffer(chunk, US_ASCII)));

    assertThat(check.allowsReuseAfter(HttpResponseStatus.OK))
        .isEqualTo(!String.join("", chunks).matches("(?i).*http/.*"));
  }

  @Test
  void aBodyTooLargeToSearchEndsItsConnection() {
    var check = new ReuseCheck(request(HttpMethod.PUT));
    check.sending(Unpooled.wrappedBuffer(new byte[(1 << 20) + 1]));

    assertThat(check.allowsReuseAfter(HttpResponseStatus.OK)).isFalse();
  }

  @Provide
  Arbitrary<List<String>> chunks() {
    return Arbitraries.of("H", "HT", "t", "TP", "P/", "/", "HTTP", "x").list().ofMaxSize(8);
  }

  @Test
  void aBodyShorterThanItsLengthEndsItsConnection() {
    HttpRequest request = request(HttpMethod.GET);
    HttpUtil.setContentLength(request, 5);

    assertThat(new ReuseCheck(request).allowsReuseAfter(HttpResponseStatus.OK)).isFalse();
  }

  private static HttpRequest request(HttpMethod method) {
    return new DefaultHttpRequest(HttpVersion.HTTP_1_1, method, "/");
  }
}
