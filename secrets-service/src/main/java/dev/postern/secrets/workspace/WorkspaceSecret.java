package dev.postern.secrets.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.postern.policy.BoundHosts;
import dev.postern.policy.Cloud;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.policy.ServiceAccount;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A value, and where it may go. */
public record WorkspaceSecret(Secret value, BoundHosts hosts) {
  private static final String VALUE = "value";
  private static final String HOSTS = "hosts";

  /** Why it may not go to all of these places, as the end of a sentence. */
  public Optional<String> refusal(List<String> places) {
    if (hosts.equals(BoundHosts.ANYWHERE)) {
      return Optional.empty();
    }
    // As a header it could be sent to a bucket whose log is the sender's.
    boolean keyFile =
        InvalidInput.faultOf(() -> ServiceAccount.parse(new String(value.reveal(), UTF_8)))
            .isEmpty();
    return places.stream()
        .filter(place -> !hosts.permits(place) || (keyFile && !place.equals(Cloud.GOOGLE.name())))
        .findFirst()
        .map(place -> "is bound to other hosts than " + describe(place));
  }

  private static String describe(String place) {
    return switch (place) {
      case "AWS" -> "those of an aws rule, which are \"*.amazonaws.com\"";
      case "GOOGLE" -> "those of a gcp rule, which are \"*.googleapis.com\"";
      default -> InvalidInput.quote(place);
    };
  }

  Map<String, String> toDocument() {
    return Map.of(VALUE, new String(value.reveal(), UTF_8), HOSTS, String.join(" ", hosts.texts()));
  }

  static WorkspaceSecret fromDocument(Map<String, String> document) {
    return new WorkspaceSecret(
        Secret.of(requireNonNull(document.get(VALUE))),
        BoundHosts.parse(
            Splitter.on(' ').omitEmptyStrings().splitToList(document.getOrDefault(HOSTS, ""))));
  }
}
