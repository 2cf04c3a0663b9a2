package dev.postern.node.proxy.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.policy.Destination;
import java.net.URLEncoder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpstreamProxyTest {
  @ParameterizedTest
  @CsvSource({
    "' HTTP://Proxy.test:3128/ ', proxy.test:3128",
    "proxy.test, proxy.test:80",
    "http://u:p@[::1]:8080, [::1]:8080"
  })
  void theUrlIsReadAsPeopleWriteIt(String url, String destination) {
    assertThat(UpstreamProxy.parse(url, "", false).at()).hasToString(destination);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://u:s3cret@a.test",
        "https://u:s3cret@a.test",
        "http://u:s3cret@a.test/x",
        "http://u:s3cret%@a.test",
        "http://u:s3cret"
      })
  void aBadUrlIsNamedAndNotQuoted(String url) {
    assertThatThrownBy(() -> UpstreamProxy.parse(url, "", false))
        .hasMessageContaining("POSTERN_UPSTREAM_PROXY")
        .hasMessageNotContaining("s3cret");
  }

  @Property(seed = "1", tries = 200)
  void anyEscapedPasswordComesOutWhole(@ForAll String password) {
    String escaped = URLEncoder.encode(password, UTF_8).replace("+", "%20");
    var proxy = UpstreamProxy.parse("http://u:" + escaped + "@a.test", "", false);
    assertThat(proxy.login().orElseThrow().password().reveal()).isEqualTo(password.getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource({
    "corp.test, false",
    "a.corp.test, false",
    "b.test, false",
    "a.b.test, false",
    "xcorp.test, true",
    "10.1.1.1, false",
    "127.0.0.1, false"
  })
  void noProxyCoversSubdomainsAndRanges(String host, boolean carried) {
    var proxy = UpstreamProxy.parse("proxy.test", "corp.test, .b.test,10.0.0.0/8", false);
    assertThat(proxy.carries(Destination.parse(host, 443))).isEqualTo(carried);
  }
}
