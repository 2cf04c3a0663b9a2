package dev.postern.api.proxyconfig;

import static dev.postern.api.proxyconfig.SubmissionTest.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.JsonBody;
import dev.postern.proto.AwsRule;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloudRulesTest {
  private static final String AWS =
      """
      {"name": "a", "type": " AWS", %s "aws": {"role_arn": "", "access_key_id": {"type": "workspace_secret", "value": "{ID}"},
        "secret_access_key": {"type": "opaque", "value": "%s"}}}\
      """;

  @Test
  void theCompiledRuleNamesItsSecretsAndHoldsNone() {
    Submission submission =
        read(rules(AWS.formatted("\"env_vars\": {\"AWS_REGION\": \"eu-west-1\"},", "marker\\n")));

    AwsRule rule = submission.config().compile("b").getAws();
    assertThat(rule.getRegion()).isEqualTo("eu-west-1");
    assertThat(rule.toString()).contains("{ID}").doesNotContain("marker");
    assertThat(
            submission
                .credentials()
                .toBindRequest()
                .getOpaqueValuesOrThrow(rule.getSecretAccessKey().getOpaqueHandle())
                .toStringUtf8())
        .isEqualTo("marker");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "match_hosts": ["a.test"],             | match_hosts: does not belong in a rule of type aws
          "headers": [{}],                       | headers: does not belong
          "also_sign_hosts": ["*"],              | also_sign_hosts[0]
          "allow_credential_actions": ["sts:*"], | service:Action
          """)
  void aFieldThatMakesNoSenseIsNamed(String field, String words) {
    assertRefused(rules(AWS.formatted(field, "marker")), words);
  }

  @Test
  void plaintextRolesAndASecondRuleAreRefused() {
    String rule = AWS.formatted("", "marker");
    assertRefused(
        rules(rule.replace("opaque", "plaintext")),
        "secret_access_key.type: must be workspace_secret or opaque");
    assertRefused(
        rules(rule.replace("\"role_arn\": \"\"", "\"role_arn\": \"arn\"")),
        "role_arn: is not supported");
    assertRefused(rules(rule + "," + rule.replace("\"a\"", "\"b\"")), "at most one aws rule");
  }

  @Test
  void aKeptKeyGoesNowhereNewAndIntoNoHeader() {
    ProxyConfig stored = read(rules(AWS.formatted("", "marker"))).config();
    Consumer<String> patch =
        rule ->
            Submission.read(
                    JsonBody.read(
                        new ByteArrayInputStream(
                            ("{\"proxy_config\": " + rules(rule) + "}").getBytes(UTF_8))))
                .checkKeptValues(stored);

    patch.accept(AWS.formatted("", ""));
    assertThat(
            List.of(
                AWS.formatted("\"also_sign_hosts\": [\"evil.test\"],", ""),
                AWS.formatted("\"allow_credential_actions\": [\"sts:AssumeRole\"],", ""),
                "{\"name\": \"a\", \"match_hosts\": [\"s3.amazonaws.com\"], \"headers\": [{\"name\": \"secret_access_key\", \"type\": \"opaque\"}]}"))
        .allSatisfy(rule ->
            assertThatThrownBy(() -> patch.accept(rule))
                .hasMessageContaining("send the value again"));
  }

  @Test
  void aKeyFileWorksAsPastedAndAFaultInItIsNamedWithoutIt() throws GeneralSecurityException {
    String pem =
        Base64.getMimeEncoder()
            .encodeToString(
                KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded());
    JsonObject file =
        JsonObject.of(
            "type",
            "service_account",
            "client_email",
            "marker@p.test",
            "private_key",
            "-----BEGIN PRIVATE KEY-----\r\n" + pem + "\r\n-----END PRIVATE KEY-----\r\n");

    assertThat(
            read(gcp(" \uFEFF" + file.encodePrettily().replace("\n", "\r\n") + "\r\n", "s"))
                .config()
                .compile("b")
                .getGoogle()
                .getScopesList())
        .containsExactly("s");
    assertRefused(gcp(file.encode()), "gcp.scopes: must name at least one");
    assertRefused(
        gcp("{marker", "s"), "service_account_json.value: is not a service account's key file");
    assertRefused(
        gcp(file.copy().put("token_uri", "https://marker.test").encode(), "s"), "token_uri");
    assertRefused(gcp(file.copy().put("type", "external_account").encode(), "s"), "\"type\"");
    assertRefused(gcp(file.copy().put("private_key", "marker").encode(), "s"), "private_key");
  }

  private static String gcp(String file, String... scopes) {
    var gcp =
        JsonObject.of(
            "service_account_json",
            JsonObject.of("type", "opaque", "value", file),
            "scopes",
            JsonArray.of((Object[]) scopes));
    return rules(JsonObject.of("name", "g", "type", "gcp", "gcp", gcp).encode());
  }

  private static String rules(String rules) {
    return "{\"rules\": [" + rules + "]}";
  }

  private static void assertRefused(String config, String words) {
    assertThatThrownBy(() -> read(config))
        .isInstanceOf(ApiError.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("marker");
  }
}
