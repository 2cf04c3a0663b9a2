package dev.postern.api.snapshot;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Node;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.proto.BuiltSnapshot;
import dev.postern.proto.SnapshotSpec;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** The files that sandboxes start from. Its row outlives a delete, for those that already have. */
@Entity
@DynamicUpdate
public class Snapshot {
  enum State {
    BUILDING,
    READY,
    FAILED,
    /** No user sees it. */
    DELETED;

    String wireName() {
      return Ascii.toLowerCase(name());
    }
  }

  @Id UUID id;

  /** Null for the system's, which every workspace sees. */
  @Nullable UUID workspaceId;

  String name;

  /** Null once a newer snapshot of its name is ready with the same. */
  @Nullable String tag;

  @Enumerated(EnumType.STRING)
  State status;

  @Nullable String statusMessage;
  @Nullable String description;

  @JdbcTypeCode(SqlTypes.JSON)
  Map<String, String> labels;

  @JdbcTypeCode(SqlTypes.JSON)
  RunConfig runConfig;

  long fsCapacityBytes;
  @Nullable Long fsUsedBytes;
  @Nullable String dockerImage;
  @Nullable String imageDigest;
  @Nullable UUID registryId;
  @Nullable UUID sourceSandboxId;

  /** The one that makes it, and that others can copy it from. */
  @ManyToOne @Nullable Node node;

  @Nullable UUID createdBy;
  Instant createdAt;
  Instant updatedAt;

  /** While it is building: when its node last answered, and when any replica may ask it again. */
  @Nullable Instant heardAt;

  @Nullable Instant dueAt;

  void become(State next, @Nullable String message) {
    status = next;
    statusMessage = message;
    updatedAt = Sandbox.now();
    heardAt = updatedAt;
    dueAt = next == State.BUILDING ? updatedAt.plus(Builds.LEASE) : null;
  }

  /** What its creator chose lies over what the image says. */
  void finish(BuiltSnapshot built) {
    try {
      runConfig = runConfig.over(ImageSettings.runConfig(built));
    } catch (ApiError e) {
      become(State.FAILED, "the image's settings can't be used: " + e.getMessage());
      return;
    }
    labels = ImageSettings.labelsUnder(labels, built);
    fsUsedBytes = built.getFsUsedBytes();
    imageDigest = Strings.emptyToNull(built.getImageDigest());
    become(State.READY, null);
  }

  SnapshotSpec toSpec() {
    var spec =
        SnapshotSpec.newBuilder()
            .setWorkspaceId(String.valueOf(workspaceId))
            .setFsCapacityBytes(fsCapacityBytes);
    if (dockerImage == null) {
      spec.setSandboxId(String.valueOf(sourceSandboxId));
    } else {
      ImageName image = ImageName.parse(dockerImage);
      spec.getImageBuilder()
          .setRegistry(image.registry())
          .setRepository(image.repository())
          .setVersion(requireNonNullElse(imageDigest, image.version()))
          .setNeedsLogin(registryId != null);
    }
    if (status != State.BUILDING && node != null) {
      spec.getMakerBuilder().setNodeId(node.id).setAddress(node.address);
    }
    return spec.build();
  }
}
