package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import dev.postern.policy.Destinations;
import dev.postern.policy.HostPattern;
import dev.postern.policy.InvalidInput;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the parts that several places in a config have, into their canonical text. */
final class Entries {
  private static final int MAX_PATTERNS = 1_000;
  private static final int MAX_DESCRIPTION = 1_024;

  private Entries() {}

  static List<String> destinations(Field field) {
    var size = new Destinations.RegexSize();
    return field.list(
        Destinations.MAX_ENTRIES,
        given -> {
          Destinations.Entry entry = given.parse(Destinations.Entry::parse);
          try {
            size.add(entry);
          } catch (InvalidInput e) {
            throw field.invalid(String.valueOf(e.getMessage()));
          }
          return entry.toString();
        });
  }

  static List<String> hosts(Field field) {
    List<String> hosts = patterns(field, HostPattern::parse);
    if (hosts.isEmpty()) {
      throw field.invalid("must name at least one host");
    }
    return hosts;
  }

  static List<String> patterns(Field field, Function<String, Object> parser) {
    return field.list(MAX_PATTERNS, pattern -> pattern.parse(parser).toString());
  }

  /** Empty if absent. */
  static String keyword(Field field) {
    return field.optional(Field::text).orElse("").strip().toLowerCase(Locale.ROOT);
  }

  static @Nullable String description(Field owner) {
    Field field = owner.get("description");
    String text = field.optional(Field::text).orElse(null);
    if (text != null && text.codePointCount(0, text.length()) > MAX_DESCRIPTION) {
      throw field.invalid("must be at most " + MAX_DESCRIPTION + " characters long");
    }
    return text;
  }
}
