package dev.postern.api.proxyconfig;

import java.util.List;
import java.util.Locale;

/** What a header belongs to. From one config to the next, that is how an opaque value is found. */
sealed interface HeaderOwner {
  /**
   * Names an opaque value within its binding. A header's name has neither separator, so no rule can
   * be named to take a callback's value, or the reverse.
   */
  default String handle(String header) {
    return header.toLowerCase(Locale.ROOT)
        + switch (this) {
          case OfRule rule -> "@" + rule.name();
          case OfCallback callback -> " " + callback.url();
        };
  }

  record OfRule(String name, boolean enabled, List<String> hosts) implements HeaderOwner {}

  record OfCallback(String url) implements HeaderOwner {}
}
