package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import java.util.List;
import java.util.Locale;

/**
 * Clients send top-level keys that mean nothing here, and those are ignored. One that was meant as
 * proxy settings is not, since the sandbox would run without them.
 */
final class Misplaced {
  private static final List<String> FIELDS =
      List.of("rules", "rule", "callbacks", "noproxy", "accesscontrol", "allowlist", "denylist");

  private Misplaced() {}

  static void refuse(Field body) {
    for (String key : body.keys()) {
      String letters = key.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
      if (FIELDS.stream().anyMatch(f -> within(f.length() > 5 ? 1 : 0, letters, f))) {
        throw body.get(key).invalid("belongs inside proxy_config");
      }
      boolean similar =
          within(2, letters, "proxyconfig") || letters.matches("proxy(conf.*|cfg|settings|rules)?");
      if (similar && !key.equals("proxy_config")) {
        throw body.get(key).invalid("is not a known field; did you mean proxy_config?");
      }
    }
  }

  /** Whether so many insertions, deletions or replacements of a letter turn one into the other. */
  private static boolean within(int edits, String a, String b) {
    if (a.isEmpty() || b.isEmpty()) {
      return a.length() + b.length() <= edits;
    }
    if (a.charAt(0) == b.charAt(0)) {
      return within(edits, a.substring(1), b.substring(1));
    }
    return edits > 0
        && (within(edits - 1, a.substring(1), b)
            || within(edits - 1, a, b.substring(1))
            || within(edits - 1, a.substring(1), b.substring(1)));
  }
}
