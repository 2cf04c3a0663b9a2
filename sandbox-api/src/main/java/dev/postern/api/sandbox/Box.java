package dev.postern.api.sandbox;

import dev.postern.api.proxyconfig.ProxyConfig;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A sandbox as clients see it. Nothing expires yet, which a TTL of 0 says. */
record Box(
    UUID id,
    String name,
    Status status,
    @Nullable String statusMessage,
    String dataplaneUrl,
    Instant createdAt,
    Instant updatedAt,
    UUID snapshotId,
    int idleTtlSeconds,
    int deleteAfterStopSeconds,
    long vcpus,
    long cpuMillicores,
    long memBytes,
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
        DefaultSnapshot.ID,
        0,
        0,
        settings.vcpus(),
        settings.cpuMillicores(),
        settings.memBytes(),
        true,
        settings.labels(),
        settings.runConfig(),
        config == null ? OMITTED : config);
  }
}
