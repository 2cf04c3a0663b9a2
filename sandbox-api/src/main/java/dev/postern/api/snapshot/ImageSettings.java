package dev.postern.api.snapshot;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Settings;
import dev.postern.proto.BuiltSnapshot;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.TreeMap;

/** What an image says of itself. Anyone can publish one, so it is checked as a request is. */
final class ImageSettings {
  /** Half of what a sandbox may have, so that it can add its own. */
  private static final int MAX_LABELS = 64;

  private ImageSettings() {}

  /** Throws {@link ApiError} if a request could not have said it. */
  static RunConfig runConfig(BuiltSnapshot built) {
    return RunConfig.read(
        field(
            Map.of(
                "user",
                built.getUser(),
                "work_dir",
                built.getWorkDir(),
                "env_vars",
                built.getEnvMap())));
  }

  /** A label that a request could not have set, or that there is no room for, is left out. */
  static Map<String, String> labelsUnder(Map<String, String> chosen, BuiltSnapshot built) {
    var labels = new TreeMap<>(chosen);
    new TreeMap<>(built.getLabelsMap())
        .forEach((key, value) -> {
          if (labels.size() < MAX_LABELS && isLabel(key, value)) {
            labels.putIfAbsent(key, value);
          }
        });
    return labels;
  }

  private static boolean isLabel(String key, String value) {
    try {
      return !Settings.labels(field(Map.of(key, value))).isEmpty();
    } catch (ApiError _) {
      return false;
    }
  }

  private static Field field(Map<String, Object> json) {
    return JsonBody.read(new ByteArrayInputStream(new JsonObject(json).toBuffer().getBytes()));
  }
}
