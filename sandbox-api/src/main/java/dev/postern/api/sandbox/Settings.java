package dev.postern.api.sandbox;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Map;

/** What a user chose for a sandbox, other than its name and its proxy. Sizes are ceilings. */
@RegisterForReflection
public record Settings(
    long cpuMillicores, long memBytes, Map<String, String> labels, RunConfig runConfig) {
  private static final long MAX_VCPUS = 64;
  private static final long MIN_MILLICORES = 50;
  private static final long MEM_PER_VCPU = 4L << 30;
  private static final long MIN_MEM = 64L << 20;
  private static final long MAX_MEM = 64L << 30;
  private static final int MAX_LABELS = 128;
  private static final int MAX_LABEL_BYTES = 1_024;

  static Settings read(Field body) {
    long vcpus = body.get("vcpus").optional(given -> given.integer(1, MAX_VCPUS)).orElse(1L);
    long millicores =
        body.get("cpu_millicores")
            .optional(given -> given.integer(MIN_MILLICORES, MAX_VCPUS * 1000))
            .orElse(vcpus * 1000);
    return new Settings(
        millicores,
        body.get("mem_bytes")
            .optional(given -> given.integer(MIN_MEM, MAX_MEM))
            .orElse(Math.min(MAX_MEM, MEM_PER_VCPU * millicores / 1000)),
        labels(body.get("labels")),
        RunConfig.read(body.get("run_config"))
            .over(RunConfig.of(EnvVars.read(body.get("env_vars")))));
  }

  static Map<String, String> labels(Field field) {
    return field.textMap(
        MAX_LABELS, "[^=\\p{Cntrl}]{1,256}", "1 to 256 characters, with no '='", MAX_LABEL_BYTES);
  }

  long vcpus() {
    return Math.ceilDiv(cpuMillicores, 1000);
  }
}
