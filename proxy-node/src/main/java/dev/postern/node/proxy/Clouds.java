package dev.postern.node.proxy;

import dev.postern.node.proxy.aws.AwsCredential;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.google.GoogleCredential;
import dev.postern.node.proxy.google.Metadata;
import dev.postern.policy.Cloud;
import dev.postern.policy.Policy;
import dev.postern.policy.Rule;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What a sandbox's cloud rules show it, in the place of their credentials. */
record Clouds(boolean aws, Optional<Metadata> google) {
  static Clouds of(Policy<Credential> policy) {
    return new Clouds(
        ruleFor(Cloud.AWS, policy).isPresent(),
        ruleFor(Cloud.GOOGLE, policy)
            .map(rule ->
                rule.credential() instanceof GoogleCredential key
                    ? key.metadata()
                    : Metadata.UNKNOWN));
  }

  private static Optional<Rule<Credential>> ruleFor(Cloud cloud, Policy<Credential> policy) {
    return policy.rules().stream()
        .filter(rule -> rule.cloud().equals(Optional.of(cloud)))
        .findFirst();
  }

  /** A command's variables: the placeholders lie over the box's, and under the command's own. */
  Map<String, String> variables(Map<String, String> ofBox, Map<String, String> ofCommand) {
    var all = new HashMap<>(ofBox);
    if (aws) {
      all.putAll(AwsCredential.placeholders());
    }
    google.ifPresent(metadata -> all.putAll(metadata.placeholders()));
    all.putAll(ofCommand);
    if (aws) {
      fill(all, "AWS_REGION", "AWS_DEFAULT_REGION", AwsCredential.DEFAULT_REGION);
    }
    google.ifPresent(
        metadata -> fill(all, "GOOGLE_CLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT", metadata.project()));
    return all;
  }

  /** Clients differ on which of two names they read, so one that is set stands for both. */
  private static void fill(Map<String, String> variables, String one, String other, String usual) {
    String value = variables.getOrDefault(one, variables.getOrDefault(other, usual));
    if (!value.isEmpty()) {
      variables.putIfAbsent(one, value);
      variables.putIfAbsent(other, value);
    }
  }
}
