package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The secrets service's token does what that service needs, and no more. */
class VaultTokenTest extends EndToEnd {
  private static String token() {
    return stack.setting(
        "config/secrets-service.properties", "quarkus.vault.authentication.client-token");
  }

  @Test
  void itIsPeriodicAndHasOnePolicy() {
    String reply = stack.vault(token(), "token", "lookup", "-format=json").output();
    JsonObject token = new JsonObject(reply).getJsonObject("data");

    assertThat(token.getJsonArray("policies")).containsExactly("secrets-service");
    assertThat(token.getLong("period")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token create",
        "policy list",
        "secrets enable -path=more kv",
        "write postern/config max_versions=10",
        "write postern/metadata/any max_versions=10",
        "list postern-proxy-ca/keys",
        "write postern-proxy-ca/root/generate/exported common_name=another",
        "write postern-proxy-ca/sign-verbatim csr=any",
        "read sys/storage/raft/configuration"
      })
  void itMayNot(String command) {
    assertThat(stack.vault(token(), command.split(" ")).stderr()).contains("permission denied");
  }

  @Test
  void aReplacedValueIsGone() {
    stack.vault(token(), "kv", "put", "postern/probe", "value=old").output();
    stack.vault(token(), "kv", "put", "postern/probe", "value=new").output();

    assertThat(stack.vault(token(), "read", "postern/data/probe", "version=2").output())
        .contains("value:new");
    assertThat(stack.vault(token(), "read", "postern/data/probe", "version=1").stderr())
        .contains("No value found");
  }

  @Test
  void upReplacesATokenThatHasEnded() {
    String old = token();
    stack.vault(stack.vaultRootToken(), "token", "revoke", old).output();

    stack.up();

    assertThat(token()).isNotEqualTo(old);
    api.putSecret("AFTER_RENEWAL", newSecret());
    assertThat(api.get(Api.SECRETS).body()).contains("AFTER_RENEWAL");
  }
}
