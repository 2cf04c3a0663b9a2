package dev.postern.api.snapshot;

import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.postern.api.ApiConfig;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.policy.InvalidInput;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.Transactional;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** {@code system/default}: the snapshot that every node carries, or the operator's image. */
@ApplicationScoped
class DefaultSnapshot {
  private static final UUID BUILT_IN = UUID.fromString("00000000-0000-4000-8000-000000000001");

  private final SnapshotRows rows;
  private final Optional<String> image;
  private final UUID id;

  DefaultSnapshot(SnapshotRows rows, ApiConfig config) {
    this.rows = rows;
    image = config.defaultImage().map(String::strip).filter(name -> !name.isEmpty());
    try {
      image.ifPresent(ImageName::parse);
    } catch (InvalidInput e) {
      throw new InvalidInput("POSTERN_DEFAULT_IMAGE: " + e.getMessage());
    }
    id = image.map(name -> UUID.nameUUIDFromBytes(name.getBytes(UTF_8))).orElse(BUILT_IN);
  }

  UUID id() {
    return id;
  }

  /** Gives it the tag, and deletes what earlier settings named. */
  @Transactional
  void install(@Observes StartupEvent event) {
    Snapshot builtIn =
        requireNonNull(rows.findById(BUILT_IN, PESSIMISTIC_WRITE)); // Replicas take turns.
    if (rows.findByIdOptional(id).isEmpty()) {
      var snapshot = new Snapshot();
      snapshot.id = id;
      snapshot.name = builtIn.name;
      snapshot.dockerImage = image.orElseThrow();
      snapshot.fsCapacityBytes = builtIn.fsCapacityBytes;
      snapshot.labels = Map.of();
      snapshot.runConfig = RunConfig.of(Map.of());
      snapshot.become(Snapshot.State.DELETED, null);
      snapshot.createdAt = snapshot.updatedAt;
      rows.persist(snapshot);
    }
    for (Snapshot each : rows.list("workspaceId is null")) {
      each.tag = each.id.equals(id) ? ImageName.LATEST : null;
      if (each.tag == null && !each.id.equals(BUILT_IN)) {
        each.become(Snapshot.State.DELETED, null);
      }
    }
    retry();
  }

  /** Has it built, unless it is ready or under way. */
  @Transactional
  void retry() {
    Snapshot snapshot = requireNonNull(rows.findById(id, PESSIMISTIC_WRITE));
    if (snapshot.status == Snapshot.State.FAILED || snapshot.status == Snapshot.State.DELETED) {
      snapshot.become(Snapshot.State.BUILDING, null);
      snapshot.node = null;
      snapshot.dueAt = snapshot.updatedAt;
    }
  }
}
