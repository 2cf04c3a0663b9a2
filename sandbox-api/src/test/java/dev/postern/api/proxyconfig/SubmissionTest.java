package dev.postern.api.proxyconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.JsonBody;
import dev.postern.proto.AccessControl;
import dev.postern.proto.Header;
import dev.postern.proto.HeaderRule;
import dev.postern.proto.RuleSet;
import java.io.ByteArrayInputStream;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubmissionTest {
  @Test
  void everyFieldOfARuleReachesTheNodeInCanonicalForm() {
    Submission submission =
        read(
            """
            {"no_proxy": [" LocalHost "], "rules": [{"name": " r ", "match_hosts": ["API.test.", "*.b.test:81"],
              "match_paths": ["/repos/**"], "match_methods": ["get"], "match_headers": ["X-A:b"],
              "match_scheme": "HTTPS", "match_port": 8443, "allow_cleartext": true, "headers": [
                {"name": "A", "type": "Plaintext", "value": " {NOT_A_KEY}\\n"},
                {"name": "B", "type": "workspace_secret", "value": "{USER}:{PASSWORD}"},
                {"name": "C", "type": "opaque", "value": "token\\n"}]}]}
            """);
    HeaderRule rule =
        HeaderRule.newBuilder()
            .setName("r")
            .addMatchHosts("api.test")
            .addMatchHosts("*.b.test:81")
            .addMatchPaths("/repos/*")
            .addMatchMethods("GET")
            .addMatchHeaders("x-a: b")
            .setMatchHttpsOnly(true)
            .setMatchPort(8443)
            .setAllowCleartext(true)
            .addHeaders(Header.newBuilder().setName("A").setPlaintext("{NOT_A_KEY}"))
            .addHeaders(Header.newBuilder().setName("B").setTemplate("{USER}:{PASSWORD}"))
            .addHeaders(Header.newBuilder().setName("C").setOpaqueHandle("c@r"))
            .build();
    assertThat(submission.config().compile("binding"))
        .isEqualTo(
            RuleSet.newBuilder()
                .setBindingId("binding")
                .addNoProxy("localhost")
                .setAccess(AccessControl.newBuilder().setMode(AccessControl.Mode.MODE_DENY_LIST))
                .addHeaderRules(rule)
                .build());
    assertThat(submission.credentials().keys()).containsExactly("USER", "PASSWORD");
    assertThat(
            submission.credentials().toBindRequest().getOpaqueValuesOrThrow("c@r").toStringUtf8())
        .isEqualTo("token");
  }

  @Test
  void aDisabledRuleIsNotEnforcedAndBindsNoWorkspaceSecret() {
    Submission submission =
        read(
            rule(
                "\"enabled\": false, \"headers\": ["
                    + header("A", "workspace_secret", "{KEY}")
                    + "]"));
    assertThat(submission.config().rules()).hasSize(1);
    assertThat(submission.config().compile(null).getHeaderRulesList()).isEmpty();
    assertThat(submission.credentials().isEmpty()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "{\"rules\": null, \"anything\": null}",
        "{\"callbacks\": [], \"access_control\": {}}",
        "{\"access_control\": {\"allow_list\": null, \"deny_list\": []}}"
      })
  void keysThatCarryNothingAreAccepted(String config) {
    assertThat(read(config).config()).isEqualTo(read("{}").config());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          []                                          | proxy_config: must be an object
          {"rule": []}                                | proxy_config.rule: is not a known field
          {"rules": {}}                               | proxy_config.rules: must be a list
          {"rules": [null]}                           | proxy_config.rules[0].name: is required
          {"rules": [{"name": "r"}]}                  | proxy_config.rules[0].match_hosts: must name
          {"no_proxy": ["a.test", "http://b.test"]}   | proxy_config.no_proxy[1]: a host takes no scheme
          {"callbacks": [{}]}                         | proxy_config.callbacks[0].match_hosts: must name
          {"access_control": {"allow_list": ["a", "b:c"]}} | allow_list[1]: "b:c" needs a port
          {"access_control": {"deny_list": ["a"], "allow_list": ["b"]}} | access_control: takes an allow_list or a deny_list, not both
          {"rules": [{"name": "r", "match_hosts": ["a.test:81"], "match_port": 82}]} | match_port: would match nothing
          {"access_control": {"allowlist": []}}       | allowlist: is not a known field
          {"rules": [{"name": "r", "match_hosts": ["*.com"]}]} | match_hosts[0]: "*.com" would send
          """)
  void aBadConfigNamesItsField(String config, String words) {
    assertRefused(config, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "type": "relay"                 | type: only aws and gcp
          "rewrite": {"port": 1}          | rewrite: is not supported
          "match_path": ["/a"]            | match_path: is not a known field
          "match_paths": "/a"             | match_paths: must be a list
          "match_paths": ["/a/*/b"]       | match_paths[0]:
          "match_scheme": "http"          | match_scheme: must be https
          "match_port": 65536             | match_port: must be a whole number from 1 to 65535
          "enabled": "false"              | enabled: must be true or false
          "env_vars": {"A": 1}            | env_vars.A: must be a string
          """)
  void aBadRuleNamesItsField(String fields, String words) {
    assertRefused(rule(fields), "proxy_config.rules[0]." + words);
  }

  @ParameterizedTest
  @CsvSource({
    "Host, opaque, marker, name:",
    "A: marker, opaque, marker, name:",
    "A, marker, marker, type: must be plaintext",
    "A, opaque, marker\\r\\nB: c, value: a header value can't hold",
    "A, opaque, '', value: is required",
    "A, workspace_secret, marker, value: it names no workspace secret",
  })
  void aBadHeaderNamesItsFieldAndNotItsValue(String name, String type, String value, String words) {
    assertRefused(rule("\"headers\": [" + header(name, type, value) + "]"), "headers[0]." + words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "ttl_seconds": 60                                 | url: is required
          "url": "ftp://a.test/marker"                      | url: a URL starts with http
          "url": "https://u:marker@a.test"                  | url: a URL is stored as it is
          "url": "https://a.test"                           | ttl_seconds: is required
          "url": "https://a.test", "ttl_seconds": 59        | ttl_seconds: must be a whole number from 60 to 3600
          "url": "https://a.test", "ttl_seconds": 3601      | ttl_seconds: must be a whole number from 60 to 3600
          "attribution_headers": ["X-A"]                    | attribution_headers: is not supported
          "match_paths": ["/a"]                             | match_paths: is not a known field
          "url": "https://a.test", "request_headers": [{"name": "A", "type": "workspace_secret", "value": "{K}"}] | request_headers[0].type: must be plaintext or opaque
          """)
  void aBadCallbackNamesItsField(String fields, String words) {
    assertRefused("{\"callbacks\": [" + callback(fields) + "]}", "callbacks[0]." + words);
  }

  @Test
  void callbacksWithOneUrlShareAnOpaqueValue() {
    String one =
        callback(
            "\"url\": \"https://a.test\", \"ttl_seconds\": 60, \"request_headers\": ["
                + header("A", "opaque", "marker")
                + "]");
    String both = "{\"callbacks\": [" + one + ", %s]}";
    assertThat(read(both.formatted(one)).credentials().toBindRequest().getOpaqueValuesMap())
        .hasSize(1);
    assertRefused(both.formatted(one.replace("marker", "other")), "another value");
  }

  @Test
  void aValueThatWouldBeAmbiguousIsRefused() {
    String opaque = header("A", "opaque", "marker");
    assertRefused(
        rule("\"headers\": [" + opaque + "," + header("a", "plaintext", "") + "]"), "sets a twice");
    String one = "{\"name\": \"r\", \"match_hosts\": [\"a.test\"], \"headers\": [" + opaque + "]}";
    assertRefused(
        "{\"rules\": [" + one + "," + one + "]}", "rules[1].headers[0].value: another rule");
  }

  @Test
  void aListMayReachItsLimitButNotPassIt() {
    assertThat(read(withPaths(1_000)).config().rules().getFirst().matchPaths()).hasSize(1_000);
    assertRefused(withPaths(1_001), "match_paths: must be a list of at most 1000");
  }

  private static String withPaths(int count) {
    return rule("\"match_paths\": " + Collections.nCopies(count, "\"/a\""));
  }

  private static String callback(String fields) {
    return "{\"match_hosts\": [\"a.test\"], " + fields + "}";
  }

  private static String rule(String fields) {
    return "{\"rules\": [{\"name\": \"r\", \"match_hosts\": [\"a.test\"], " + fields + "}]}";
  }

  private static String header(String name, String type, String value) {
    return "{\"name\": \"%s\", \"type\": \"%s\", \"value\": \"%s\"}".formatted(name, type, value);
  }

  private static void assertRefused(String config, String words) {
    assertThatThrownBy(() -> read(config))
        .isInstanceOf(ApiError.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("marker");
  }

  static Submission read(String config) {
    return readBody(("{\"proxy_config\": " + config + "}").getBytes(UTF_8));
  }

  static Submission readBody(byte[] body) {
    return Submission.readFirst(JsonBody.read(new ByteArrayInputStream(body)));
  }
}
