package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The files that every sandbox starts from. Each node carries them. */
final class DefaultSnapshot {
  static final UUID ID = UUID.fromString("00000000-0000-4000-8000-000000000001");

  private static final String NAME = "system/default:latest";
  private static final List<String> SPELLINGS = List.of("", ID.toString(), NAME, "system/default");

  private DefaultSnapshot() {}

  static void refuseOthers(Field body) {
    for (String key : List.of("snapshot_id", "snapshot_name", "snapshot", "template_name")) {
      String given = body.get(key).optional(Field::text).orElse("");
      if (!SPELLINGS.contains(given.strip().toLowerCase(Locale.ROOT))) {
        throw body.get(key)
            .invalid("snapshots other than %s (id %s) are not supported yet".formatted(NAME, ID));
      }
    }
  }
}
