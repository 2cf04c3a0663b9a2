package dev.postern.api.sandbox;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.api.snapshot.Snapshots;
import dev.postern.proto.Limits;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a user chose for a sandbox, other than its name, snapshot and proxy. Sizes are ceilings, and
 * a time of 0 is never.
 */
@RegisterForReflection
public record Settings(
    long cpuMillicores,
    long memBytes,
    long fsCapacityBytes,
    int idleTtlSeconds,
    int deleteAfterStopSeconds,
    boolean persistent,
    Map<String, String> labels,
    RunConfig runConfig) {
  private static final long MAX_VCPUS = 64;
  private static final long MIN_MILLICORES = 50;
  private static final long MEM_PER_VCPU = 4L << 30;
  private static final long MIN_MEM = 64L << 20;
  private static final long MAX_MEM = 64L << 30;
  private static final long MIN_CAPACITY = 1L << 20;
  private static final long MAX_CAPACITY = 16L << 40;
  private static final int DEFAULT_IDLE_SECONDS = 600;
  private static final int DEFAULT_KEPT_SECONDS = 14 * 24 * 3_600;
  private static final int MAX_SECONDS = Integer.MAX_VALUE / 60 * 60;
  private static final int MAX_LABELS = 128;
  private static final int MAX_LABEL_BYTES = 1_024;

  /** Those of a new sandbox. */
  static Settings read(Field body, Snapshots.Base snapshot) {
    long millicores = millicores(body).orElse(1000L);
    return new Settings(
            millicores,
            Math.min(MAX_MEM, MEM_PER_VCPU * millicores / 1000),
            snapshot.fsCapacityBytes(),
            DEFAULT_IDLE_SECONDS,
            DEFAULT_KEPT_SECONDS,
            true,
            snapshot.labels(),
            RunConfig.of(Map.of()))
        .changedBy(body);
  }

  /** Labels and {@code run_config} merge, and the rest replaces. */
  Settings changedBy(Field body) {
    var merged = EnvVars.layer(List.of(labels, labels(body.get("labels"))));
    if (merged.size() > MAX_LABELS) {
      throw body.get("labels").invalid("a sandbox has at most " + MAX_LABELS + " in all");
    }
    RunConfig run =
        RunConfig.read(body.get("run_config"))
            .over(RunConfig.of(EnvVars.read(body.get("env_vars"))))
            .over(runConfig);
    EnvVars.checkSize(body.get("run_config"), run.envVars());
    return new Settings(
        millicores(body).orElse(cpuMillicores),
        body.get("mem_bytes").optional(given -> given.integer(MIN_MEM, MAX_MEM)).orElse(memBytes),
        body.get("fs_capacity_bytes").optional(Settings::capacity).orElse(fsCapacityBytes),
        body.get("idle_ttl_seconds").optional(Settings::seconds).orElse(idleTtlSeconds),
        body.get("delete_after_stop_seconds")
            .optional(Settings::seconds)
            .orElse(deleteAfterStopSeconds),
        body.get("persistent").optional(Field::bool).orElse(persistent),
        merged,
        run);
  }

  public static Map<String, String> labels(Field field) {
    return field.textMap(
        MAX_LABELS, "[^=\\p{Cntrl}]{1,256}", "1 to 256 characters, with no '='", MAX_LABEL_BYTES);
  }

  public static long capacity(Field field) {
    return field.integer(MIN_CAPACITY, MAX_CAPACITY);
  }

  long vcpus() {
    return Math.ceilDiv(cpuMillicores, 1000);
  }

  Limits limits() {
    return Limits.newBuilder()
        .setCpuMillicores(cpuMillicores)
        .setMemBytes(memBytes)
        .setFsCapacityBytes(fsCapacityBytes)
        .setIdleSeconds(idleTtlSeconds)
        .build();
  }

  private static Optional<Long> millicores(Field body) {
    Optional<Long> whole = body.get("vcpus").optional(given -> given.integer(1, MAX_VCPUS) * 1000);
    return body.get("cpu_millicores")
        .optional(given -> given.integer(MIN_MILLICORES, MAX_VCPUS * 1000))
        .or(() -> whole);
  }

  private static int seconds(Field field) {
    long seconds = field.integer(0, MAX_SECONDS);
    if (seconds % 60 != 0) {
      throw field.invalid("must be a multiple of 60, or 0 for never");
    }
    return (int) seconds;
  }
}
