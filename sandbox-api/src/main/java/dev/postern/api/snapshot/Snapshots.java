package dev.postern.api.snapshot;

import static dev.postern.policy.InvalidInput.quote;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import dev.postern.api.node.Node;
import dev.postern.api.sandbox.RunConfig;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Where sandboxes and snapshots meet. */
@Singleton
public class Snapshots {
  private static final List<String> KEYS =
      List.of("snapshot_id", "snapshot_name", "snapshot", "template_name");

  /** Under the 30 s that SDKs add to a create's time-out. */
  private static final Duration WAIT_FOR_DEFAULT = Duration.ofSeconds(25);

  /** What a new sandbox takes from its snapshot. */
  public record Base(
      UUID id, long fsCapacityBytes, Map<String, String> labels, RunConfig runConfig) {}

  /** What a new snapshot takes from its sandbox. */
  public record Source(UUID sandbox, Node node, long fsCapacityBytes, RunConfig runConfig) {}

  private final SnapshotRows rows;
  private final DefaultSnapshot fallback;

  Snapshots(SnapshotRows rows, DefaultSnapshot fallback) {
    this.rows = rows;
    this.fallback = fallback;
  }

  /** The snapshot that a create request names. */
  public Base forBox(UUID workspace, Field body) {
    List<Field> named =
        KEYS.stream()
            .map(body::get)
            .filter(field -> !field.optional(Field::text).orElse("").isBlank())
            .toList();
    if (named.size() > 1) {
      throw named.getLast().invalid("send only one of: " + String.join(", ", KEYS));
    }
    String reference = named.isEmpty() ? fallback.id().toString() : named.getFirst().text();
    Snapshot snapshot =
        rows.lookUp(workspace, reference)
            .orElseThrow(() -> refusal("there is no snapshot " + quote(reference)));
    if (snapshot.id.equals(fallback.id())) {
      snapshot = awaitDefault(snapshot);
    }
    if (snapshot.status != Snapshot.State.READY) {
      throw refusal(
          "the snapshot "
              + quote(reference)
              + " is not ready: its status is "
              + snapshot.status.wireName());
    }
    return new Base(snapshot.id, snapshot.fsCapacityBytes, snapshot.labels, snapshot.runConfig);
  }

  /** Its users did not start its build, so they can't be expected to wait for it themselves. */
  private Snapshot awaitDefault(Snapshot seen) {
    if (seen.status == Snapshot.State.READY) {
      return seen;
    }
    fallback.retry();
    Instant deadline = Instant.now().plus(WAIT_FOR_DEFAULT);
    while (true) {
      Snapshot snapshot = rows.byId(seen.id).orElseThrow();
      if (snapshot.status == Snapshot.State.READY) {
        return snapshot;
      }
      if (snapshot.status != Snapshot.State.BUILDING || Instant.now().isAfter(deadline)) {
        throw ApiError.unavailable(
            "the default image is not ready: "
                + requireNonNullElse(snapshot.statusMessage, "it is still being pulled"));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
    }
  }

  private static ApiError refusal(String message) {
    return ApiError.of(400, "InvalidSnapshot", message);
  }
}
