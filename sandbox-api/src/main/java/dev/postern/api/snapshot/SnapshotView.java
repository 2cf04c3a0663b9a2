package dev.postern.api.snapshot;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.api.sandbox.RunConfig;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A snapshot as clients see it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record SnapshotView(
    UUID id,
    String name,
    List<String> tags,
    String status,
    @Nullable String statusMessage,
    @Nullable String description,
    Map<String, String> labels,
    RunConfig runConfig,
    long fsCapacityBytes,
    @Nullable Long fsUsedBytes,
    @Nullable String dockerImage,
    @Nullable String imageDigest,
    @Nullable UUID registryId,
    @Nullable UUID sourceSandboxId,
    @Nullable UUID createdBy,
    Instant createdAt,
    Instant updatedAt) {

  static SnapshotView of(Snapshot row) {
    return new SnapshotView(
        row.id,
        row.name,
        row.status == Snapshot.State.READY && row.tag != null ? List.of(row.tag) : List.of(),
        row.status.wireName(),
        row.statusMessage,
        row.description,
        row.labels,
        row.runConfig,
        row.fsCapacityBytes,
        row.fsUsedBytes,
        row.dockerImage,
        row.imageDigest,
        row.registryId,
        row.sourceSandboxId,
        row.createdBy,
        row.createdAt,
        row.updatedAt);
  }
}
