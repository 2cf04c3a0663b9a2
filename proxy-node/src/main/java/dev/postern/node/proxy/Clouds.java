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
import java.util.function.BiConsumer;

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
    var all = new HashMap<String, String>();
    if (aws) {
      all.putAll(paired(Map.of("AWS_REGION", AwsCredential.DEFAULT_REGION)));
    }
    google
        .map(Metadata::project)
        .filter(project -> !project.isEmpty())
        .ifPresent(project -> all.putAll(paired(Map.of("GOOGLE_CLOUD_PROJECT", project))));
    all.putAll(paired(ofBox));
    if (aws) {
      all.putAll(AwsCredential.placeholders());
    }
    google.ifPresent(metadata -> all.putAll(metadata.placeholders()));
    all.putAll(paired(ofCommand));
    return all;
  }

  /**
   * Clients differ on which of two names they read, so in each layer one that is set stands for
   * both.
   */
  private Map<String, String> paired(Map<String, String> layer) {
    var both = new HashMap<>(layer);
    BiConsumer<String, String> pair =
        (one, other) -> {
          both.computeIfAbsent(one, _ -> layer.get(other));
          both.computeIfAbsent(other, _ -> layer.get(one));
        };
    if (aws) {
      pair.accept("AWS_REGION", "AWS_DEFAULT_REGION");
    }
    google.ifPresent(_ -> pair.accept("GOOGLE_CLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"));
    return both;
  }
}
