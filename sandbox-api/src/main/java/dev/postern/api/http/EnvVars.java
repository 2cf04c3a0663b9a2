package dev.postern.api.http;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Environment variables, as a rule, a box and a command each give them. */
public final class EnvVars {
  private static final int MAX_VARIABLES = 1_000;
  private static final int MAX_VALUE_BYTES = 64 << 10;

  private EnvVars() {}

  public static Map<String, String> read(Field field) {
    return field.textMap(
        MAX_VARIABLES,
        "[^=\\s\\p{Cntrl}]{1,256}",
        "1 to 256 characters, with no space or '='",
        MAX_VALUE_BYTES);
  }

  /** A later layer wins. */
  public static Map<String, String> layer(List<Map<String, String>> layers) {
    Map<String, String> merged = new LinkedHashMap<>();
    layers.forEach(merged::putAll);
    return merged;
  }
}
