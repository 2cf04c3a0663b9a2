package dev.postern.api.workspace;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.postern.api.http.Field;
import java.util.Locale;
import java.util.stream.Stream;

/** What a key may do in its workspace. */
public enum Scope {
  /** Secrets, and boxes. */
  ALL,
  /** Boxes and snapshots. Their configs may refer to secrets that it can't list or write. */
  BOXES;

  static Scope read(Field field) {
    String given = field.text().strip();
    return Stream.of(values())
        .filter(scope -> scope.wireName().equalsIgnoreCase(given))
        .findFirst()
        .orElseThrow(() -> field.invalid("must be \"all\" or \"boxes\""));
  }

  @JsonValue
  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
