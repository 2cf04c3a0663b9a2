package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.api.snapshot.Snapshots;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** A valid request for a new sandbox, and the id that it will have. */
record CreateRequest(
    UUID id,
    String name,
    boolean waitForReady,
    Duration timeout,
    Snapshots.Base snapshot,
    Settings settings,
    Submission proxy) {
  private static final long DEFAULT_TIMEOUT_SECONDS = 30;
  private static final long MAX_TIMEOUT_SECONDS = 3_600;
  private static final List<String> UNOFFERED =
      List.of(
          "preserve_memory_on_stop",
          "restore_memory",
          "mount_config",
          "volumes",
          "tag_value_ids",
          "access_delegation");

  static void refuseUnoffered(Field body) {
    UNOFFERED.forEach(key -> body.get(key).refuseUnbuilt());
  }

  static CreateRequest read(Field body, Snapshots.Base snapshot) {
    refuseUnoffered(body);
    UUID id = UUID.randomUUID();
    return new CreateRequest(
        id,
        Names.read(body.get("name")).orElse("box-" + id.toString().substring(24)),
        body.get("wait_for_ready").optional(Field::bool).orElse(true),
        Duration.ofSeconds(
            body.get("timeout")
                .optional(given -> given.integer(1, MAX_TIMEOUT_SECONDS))
                .orElse(DEFAULT_TIMEOUT_SECONDS)),
        snapshot,
        Settings.read(body, snapshot),
        Submission.readFirst(body));
  }
}
