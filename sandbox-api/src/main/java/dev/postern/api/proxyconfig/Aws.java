package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.proto.AwsRule;
import dev.postern.proto.Header;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code aws} of a rule. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Aws(
    CloudSecret accessKeyId, CloudSecret secretAccessKey, @Nullable CloudSecret sessionToken) {
  List<ConfigHeader> secrets() {
    var all =
        new ArrayList<>(
            List.of(accessKeyId.as("access_key_id"), secretAccessKey.as("secret_access_key")));
    if (sessionToken != null) {
      all.add(sessionToken.as("session_token"));
    }
    return all;
  }

  AwsRule compile(Rule rule) {
    List<Header> keys = secrets().stream().map(secret -> secret.compile(rule.owner())).toList();
    var compiled =
        AwsRule.newBuilder()
            .setName(rule.name())
            .setAccessKeyId(keys.get(0))
            .setSecretAccessKey(keys.get(1))
            .addAllAlsoSignHosts(rule.alsoSignHosts())
            .addAllAllowedActions(rule.allowCredentialActions())
            .setRegion(
                rule.envVars()
                    .getOrDefault(
                        "AWS_REGION", rule.envVars().getOrDefault("AWS_DEFAULT_REGION", "")));
    return (sessionToken == null ? compiled : compiled.setSessionToken(keys.get(2))).build();
  }
}
