package dev.postern.api.sandbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.CharMatcher;
import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** As whom, where and with which variables commands run. Null leaves it to the layer below. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunConfig(
    @Nullable String user, @Nullable String workDir, Map<String, String> envVars) {
  private static final int MAX_PATH_BYTES = 4_095;

  public static RunConfig of(Map<String, String> envVars) {
    return new RunConfig(null, null, envVars);
  }

  public static RunConfig read(Field field) {
    field.allowOnly(List.of("user", "work_dir", "env_vars"));
    return new RunConfig(
        user(field.get("user")),
        workDir(field.get("work_dir")),
        EnvVars.read(field.get("env_vars")));
  }

  public static @Nullable String workDir(Field field) {
    // A folder's name may end in a space, but a line end is from the file that it was read from.
    String path =
        CharMatcher.anyOf("\r\n")
            .trimTrailingFrom(
                field.optional(given -> given.text(MAX_PATH_BYTES)).orElse("").stripLeading());
    if (!path.isEmpty() && !path.startsWith("/")) {
      throw field.invalid("must be an absolute path");
    }
    return path.isEmpty() ? null : path;
  }

  /** Variables merge, and the rest replaces. */
  public RunConfig over(RunConfig below) {
    return new RunConfig(
        user != null ? user : below.user,
        workDir != null ? workDir : below.workDir,
        EnvVars.layer(List.of(below.envVars, envVars)));
  }

  private static @Nullable String user(Field field) {
    String user = field.optional(Field::text).orElse("").strip();
    if (!user.matches("(\\w[\\w.$-]{0,63}(:\\w[\\w.$-]{0,63})?)?")) {
      throw field.invalid("must be a name or uid, with an optional :group");
    }
    return user.isEmpty() ? null : user;
  }
}
