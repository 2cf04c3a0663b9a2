package dev.postern.api.sandbox;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.api.proxyconfig.Submission;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The body of a {@code PATCH}. Only the config can change; any other setting may be sent as it
 * stands, so that a client can send back the box that it read.
 */
final class UpdateRequest {
  private UpdateRequest() {}

  /** Empty if it changes nothing. */
  static Optional<Submission> read(Field body, Sandbox sandbox) {
    CreateRequest.refuseUnbuilt(body);
    Settings settings = sandbox.settings;
    RunConfig run = settings.runConfig();
    List<Map.Entry<String, Predicate<Field>>> unchanged =
        List.of(
            Map.entry("name", given -> given.text().strip().equals(sandbox.name)),
            Map.entry("vcpus", is(settings.vcpus())),
            Map.entry("cpu_millicores", is(settings.cpuMillicores())),
            Map.entry("mem_bytes", is(settings.memBytes())),
            Map.entry("labels", given -> Settings.labels(given).equals(settings.labels())),
            Map.entry("run_config", given -> RunConfig.read(given).over(run).equals(run)),
            Map.entry(
                "env_vars", given -> RunConfig.of(EnvVars.read(given)).over(run).equals(run)));
    for (var setting : unchanged) {
      Field given = body.get(setting.getKey());
      if (given.isPresent() && !setting.getValue().test(given)) {
        throw given.invalid("changing it is not supported yet");
      }
    }
    return Optional.of(Submission.read(body)).filter(_ -> body.get("proxy_config").isPresent());
  }

  private static Predicate<Field> is(long current) {
    return given -> given.integer(0, Long.MAX_VALUE) == current;
  }
}
