package dev.postern.api.snapshot;

import dev.postern.api.http.Field;
import dev.postern.api.sandbox.RunConfig;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** The files that sandboxes start from. */
@Singleton
public class Snapshots {
  private static final UUID DEFAULT_ID = UUID.fromString("00000000-0000-4000-8000-000000000001");
  private static final long DEFAULT_CAPACITY = 16L << 30;
  private static final List<String> SPELLINGS =
      List.of("", DEFAULT_ID.toString(), "system/default:latest", "system/default");

  /** What a new sandbox takes from its snapshot. */
  public record Base(
      UUID id, long fsCapacityBytes, Map<String, String> labels, RunConfig runConfig) {}

  /** The snapshot that a create request names. */
  public Base forBox(UUID workspace, Field body) {
    for (String key : List.of("snapshot_id", "snapshot_name", "snapshot", "template_name")) {
      String given = body.get(key).optional(Field::text).orElse("");
      if (!SPELLINGS.contains(given.strip().toLowerCase(Locale.ROOT))) {
        throw body.get(key).invalid("snapshots other than the default are not supported yet");
      }
    }
    return new Base(DEFAULT_ID, DEFAULT_CAPACITY, Map.of(), RunConfig.of(Map.of()));
  }
}
