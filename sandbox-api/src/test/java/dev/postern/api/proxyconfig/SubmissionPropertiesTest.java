package dev.postern.api.proxyconfig;

import static dev.postern.api.proxyconfig.SubmissionTest.readBody;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.api.http.ApiError;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;

class SubmissionPropertiesTest {
  private static final String BODY =
      """
      {"proxy_config":{"no_proxy":["10.0.0.0/8","~a.*"],"rules":[{"name":"r","match_port":82,\
      "match_hosts":["*.a.test:82"],"match_paths":["/a/*"],"match_headers":["a: b"],"headers":[\
      {"name":"A","type":"opaque","value":"marker"},\
      {"name":"B","type":"workspace_secret","value":"{K}"}],"env_vars":{"A":"b"}}],\
      "access_control":{"allow_list":["a.test:22"]},"callbacks":[{"match_hosts":["b.test"],"ttl_seconds":60,\
      "url":"https://c.test/x","request_headers":[{"name":"A","type":"opaque","value":"marker"}]}]}}\
      """;

  @Property(seed = "1", tries = 3_000)
  void aDamagedBodyCompilesOrIsRefusedAndNeverShowsItsSecret(
      @ForAll @IntRange(max = 520) int position, @ForAll byte replacement) {
    byte[] body = BODY.getBytes(UTF_8);
    body[position % body.length] = replacement;
    String shown;
    try {
      ProxyConfig config = readBody(body).config();
      shown = config + " " + config.compile("binding");
    } catch (ApiError refusal) {
      shown = refusal.getMessage();
    }
    assertThat(shown).doesNotContain("marker");
  }

  @Property(seed = "1")
  void oneWrongLetterInProxyConfigIsNeverIgnored(
      @ForAll @IntRange(max = 11) int position,
      @ForAll @CharRange(from = 'A', to = 'Z') char letter) {
    var key = new StringBuilder("proxy_config");
    key.setCharAt(position, letter);
    assertThatThrownBy(() -> readBody(("{\"" + key + "\": {}}").getBytes(UTF_8)))
        .hasMessageContaining("did you mean proxy_config");
  }
}
