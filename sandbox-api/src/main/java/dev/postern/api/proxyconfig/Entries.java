package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import dev.postern.policy.Destinations;
import dev.postern.policy.InvalidInput;
import java.util.List;

/** Reads the parts that several places in a config have, into their canonical text. */
final class Entries {
  private Entries() {}

  static List<String> destinations(Field field) {
    var entries = field.list(Destinations.MAX_ENTRIES, e -> e.parse(Destinations.Entry::parse));
    try {
      var _ = new Destinations(entries); // It has limits on the list as a whole.
    } catch (InvalidInput e) {
      throw field.invalid(String.valueOf(e.getMessage()));
    }
    return entries.stream().map(Object::toString).toList();
  }
}
