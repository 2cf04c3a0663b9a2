package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import dev.postern.api.proxyconfig.Submission;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** A valid request for a new sandbox, and the id that it will have. */
record CreateRequest(
    UUID id,
    String name,
    boolean waitForReady,
    Duration timeout,
    Settings settings,
    Submission proxy) {
  private static final long DEFAULT_TIMEOUT_SECONDS = 30;
  private static final long MAX_TIMEOUT_SECONDS = 3_600;
  private static final List<String> UNBUILT =
      List.of(
          "idle_ttl_seconds",
          "delete_after_stop_seconds",
          "fs_capacity_bytes",
          "preserve_memory_on_stop",
          "restore_memory",
          "mount_config",
          "volumes",
          "tag_value_ids",
          "access_delegation");

  static void refuseUnbuilt(Field body) {
    UNBUILT.forEach(key -> body.get(key).refuseUnbuilt());
    if (!body.get("persistent").optional(Field::bool).orElse(true)) {
      throw body.get("persistent").invalid("false is not supported yet");
    }
    DefaultSnapshot.refuseOthers(body);
  }

  static CreateRequest read(Field body) {
    refuseUnbuilt(body);
    UUID id = UUID.randomUUID();
    return new CreateRequest(
        id,
        Names.read(body.get("name"), id),
        body.get("wait_for_ready").optional(Field::bool).orElse(true),
        Duration.ofSeconds(
            body.get("timeout")
                .optional(given -> given.integer(1, MAX_TIMEOUT_SECONDS))
                .orElse(DEFAULT_TIMEOUT_SECONDS)),
        Settings.read(body),
        Submission.readFirst(body));
  }
}
