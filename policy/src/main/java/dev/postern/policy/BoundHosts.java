package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import java.util.List;

/**
 * Where a workspace secret may go. A place is an entry of {@code match_hosts}, or the name of a
 * {@link Cloud} for its rule.
 *
 * @param patterns none for a secret that may go anywhere
 */
public record BoundHosts(List<Hosts> patterns) {
  public static final BoundHosts ANYWHERE = new BoundHosts(List.of());

  private static final Hosts AWS = Hosts.parse("*.amazonaws.com");
  private static final Hosts GOOGLE = Hosts.parse("*.googleapis.com");

  public static BoundHosts parse(List<String> patterns) {
    return new BoundHosts(patterns.stream().map(BoundHosts::pattern).distinct().toList());
  }

  /** A name, or a {@code *.} glob. */
  public static Hosts pattern(String text) {
    HostPattern pattern = HostPattern.parse(text);
    if (pattern.port() != WithPort.NONE) {
      throw new InvalidInput(
          "a secret is bound to a host on every port: write " + quote(pattern.hosts().toString()));
    }
    return pattern.hosts();
  }

  public boolean permits(String place) {
    if (patterns.isEmpty()) {
      return true;
    }
    if (place.equals(Cloud.AWS.name())) {
      return patterns.contains(AWS);
    }
    return covers(place.equals(Cloud.GOOGLE.name()) ? GOOGLE : HostPattern.parse(place).hosts());
  }

  /** Whether it permits no place that the other does not. */
  public boolean isWithin(BoundHosts other) {
    return other.patterns.isEmpty()
        || (!patterns.isEmpty()
            && patterns.stream()
                .allMatch(
                    each -> each.equals(AWS) ? other.patterns.contains(AWS) : other.covers(each)));
  }

  public List<String> texts() {
    return patterns.stream().map(Hosts::toString).toList();
  }

  /** Anyone can run a server under amazonaws.com, so that glob stands for the cloud rule alone. */
  private boolean covers(Hosts wanted) {
    return patterns.stream()
        .filter(pattern -> !pattern.equals(AWS))
        .anyMatch(pattern ->
            pattern.equals(wanted)
                || (wanted instanceof Hosts.Named(HostName name) && pattern.contains(name))
                || (wanted instanceof Hosts.Below(HostName parent)
                    && pattern instanceof Hosts.Below
                    && pattern.contains(parent)));
  }
}
