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
    ProxyConfig proxyConfig) {

  static Box of(Sandbox sandbox, String dataplaneBase) {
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
        Math.ceilDiv(settings.cpuMillicores(), 1000),
        settings.cpuMillicores(),
        settings.memBytes(),
        true,
        settings.labels(),
        settings.runConfig(),
        sandbox.proxyConfig);
  }
}
