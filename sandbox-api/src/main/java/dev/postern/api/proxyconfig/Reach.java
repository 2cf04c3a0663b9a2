package dev.postern.api.proxyconfig;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.postern.policy.Destination;
import dev.postern.policy.HostPattern;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a rule sends its secrets, and what it lets them do.
 *
 * @param places host patterns, each with one port, as in {@code *.example.com:443}
 */
record Reach(Set<String> places, Set<String> powers, boolean cleartext) {
  static Reach of(Rule rule) {
    Set<String> places = new LinkedHashSet<>();
    for (String text : Iterables.concat(rule.matchHosts(), rule.alsoSignHosts())) {
      HostPattern pattern = HostPattern.parse(text);
      ports(pattern, rule.matchPort()).forEach(port -> places.add(pattern.hosts() + ":" + port));
    }
    Set<String> powers = new LinkedHashSet<>(rule.allowCredentialActions());
    if (rule.gcp() != null) {
      powers.addAll(rule.gcp().scopes());
    }
    return new Reach(places, powers, rule.allowCleartext() && rule.matchScheme() == null);
  }

  private static List<Integer> ports(HostPattern pattern, @Nullable Integer only) {
    if (pattern.port() == 0) {
      return only == null ? List.of(Destination.HTTPS, Destination.HTTP) : List.of(only);
    }
    return only == null || only == pattern.port() ? List.of(pattern.port()) : List.of();
  }

  /** Words for a way that this sends a value and {@code before} did not. */
  Optional<String> beyond(Reach before) {
    return cleartext && !before.cleartext
        ? Optional.of("without TLS")
        : places.stream()
            .filter(place -> !before.covers(place))
            .findFirst()
            .map("to "::concat)
            .or(() ->
                Sets.difference(powers, before.powers).stream()
                    .findFirst()
                    .map("as far as "::concat));
  }

  private boolean covers(String place) {
    boolean covered = places.contains(place);
    for (int dot = place.indexOf('.'); !covered && dot > 0; dot = place.indexOf('.', dot + 1)) {
      covered = places.contains("*" + place.substring(dot));
    }
    return covered;
  }
}
