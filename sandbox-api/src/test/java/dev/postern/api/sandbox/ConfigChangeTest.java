package dev.postern.api.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.api.ApiTest;
import dev.postern.peer.LocalStack;
import dev.postern.proto.RuleSet;
import io.restassured.path.json.JsonPath;

/** Changes one opaque token, and looks for it on the node and in Vault. */
abstract class ConfigChangeTest extends ApiTest {
  static String token(String value) {
    return """
    {"rules": [{"name": "api", "match_hosts": ["api.test"],
                "headers": [{"name": "X-Token", "type": "opaque", "value": "%s"}]}]}
    """
        .formatted(value);
  }

  String createdWith(String config) {
    return created("\"proxy_config\": " + config);
  }

  RuleSet rulesOnNode(String id) {
    return node.held.get(id).spec().getRules();
  }

  String tokenOnNode(String id) {
    return node.held.get(id).values().getOpaqueValuesOrThrow("x-token@api").toStringUtf8();
  }

  int spareBindings() {
    return Integer.parseInt(sql("select count(*) from spare_binding"));
  }

  void assertOnlyTheCurrentBindingIsInVault(String id) {
    String nonces = LocalStack.vault("list -format=json postern/metadata/bindings/" + id);
    assertThat(JsonPath.from(nonces).getList("", String.class))
        .map(nonce -> id + "/" + nonce)
        .containsExactly(rulesOnNode(id).getBindingId())
        .containsExactly(sql("select binding_id from sandbox"));
  }
}
