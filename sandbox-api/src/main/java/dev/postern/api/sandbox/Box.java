package dev.postern.api.sandbox;

import dev.postern.api.proxyconfig.ProxyConfig;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A sandbox as clients see it. */
record Box(
    UUID id,
    String name,
    Status status,
    @Nullable String statusMessage,
    String dataplaneUrl,
    Instant createdAt,
    Instant updatedAt,
    @Nullable Instant stoppedAt,
    UUID createdBy,
    UUID updatedBy,
    UUID snapshotId,
    int idleTtlSeconds,
    int deleteAfterStopSeconds,
    long vcpus,
    long cpuMillicores,
    long memBytes,
    long fsCapacityBytes,
    boolean persistent,
    Map<String, String> labels,
    RunConfig runConfig,
    Object proxyConfig) {
  /** Stands for a config in a listing. If it is sent back, it is refused as an unknown key. */
  private static final Map<String, String> OMITTED =
      Map.of("omitted", "too large for a listing: get the box by its name");

  static Box of(Sandbox sandbox, @Nullable ProxyConfig config, String dataplaneBase) {
    Settings settings = sandbox.settings;
    return new Box(
        sandbox.id,
        sandbox.name,
        sandbox.status,
        sandbox.statusMessage,
        dataplaneBase + "/" + sandbox.id,
        sandbox.createdAt,
        sandbox.updatedAt,
        sandbox.stoppedAt,
        sandbox.createdBy,
        sandbox.updatedBy,
        sandbox.snapshotId,
        settings.idleTtlSeconds(),
        settings.deleteAfterStopSeconds(),
        settings.vcpus(),
        settings.cpuMillicores(),
        settings.memBytes(),
        settings.fsCapacityBytes(),
        settings.persistent(),
        settings.labels(),
        settings.runConfig(),
        config == null ? OMITTED : config);
  }
}
