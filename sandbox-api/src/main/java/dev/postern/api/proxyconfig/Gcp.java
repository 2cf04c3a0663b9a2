package dev.postern.api.proxyconfig;

import dev.postern.proto.GoogleRule;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

/** The {@code gcp} of a rule. */
@RegisterForReflection
public record Gcp(CloudSecret serviceAccountJson, List<String> scopes) {
  ConfigHeader secret() {
    return serviceAccountJson.as("service_account_json");
  }

  GoogleRule compile(Rule rule) {
    return GoogleRule.newBuilder()
        .setName(rule.name())
        .setServiceAccount(secret().compile(rule.owner()))
        .addAllScopes(scopes)
        .addAllAllowedActions(rule.allowCredentialActions())
        .build();
  }
}
