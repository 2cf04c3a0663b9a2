package dev.postern.api.http;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Environment variables, as a rule, a box and a command each give them. */
public final class EnvVars {
  private static final int MAX_VARIABLES = 1_000;
  private static final int MAX_VALUE_BYTES = 64 << 10;
  private static final int MAX_CHARACTERS = 2 << 20;

  private EnvVars() {}

  public static Map<String, String> read(Field field) {
    Map<String, String> variables =
        field.textMap(
            MAX_VARIABLES,
            "[^=\\s\\p{Cntrl}]{1,256}",
            "1 to 256 characters, with no space or '='",
            MAX_VALUE_BYTES);
    checkSize(field, variables);
    return variables;
  }

  /** Every command carries them. */
  public static void checkSize(Field at, Map<String, String> variables) {
    if (variables.entrySet().stream()
            .mapToInt(e -> e.getKey().length() + e.getValue().length())
            .sum()
        > MAX_CHARACTERS) {
      throw at.invalid("its variables take at most " + MAX_CHARACTERS + " characters in all");
    }
  }

  /** A later layer wins. */
  public static Map<String, String> layer(List<Map<String, String>> layers) {
    Map<String, String> merged = new LinkedHashMap<>();
    layers.forEach(merged::putAll);
    return merged;
  }
}
