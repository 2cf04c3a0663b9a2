package dev.postern.api.command;

import static com.google.common.base.Strings.nullToEmpty;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.proto.ExecRequest;
import java.util.List;
import java.util.UUID;

/**
 * A valid request to run something.
 *
 * @param timeoutSeconds 0 for no limit
 */
record Command(List<String> argv, RunConfig runConfig, int timeoutSeconds) {
  /** Linux's MAX_ARG_STRLEN, less the closing NUL. */
  private static final int MAX_ARGUMENT_BYTES = (128 << 10) - 1;

  private static final int MAX_ARGUMENTS = 10_000;
  private static final int DEFAULT_TIMEOUT_SECONDS = 60;
  private static final int MAX_TIMEOUT_SECONDS = 7 * 24 * 3_600;

  static Command read(Field body) {

    return new Command(argv(body), runConfig(body), timeoutSeconds(body));
  }

  /** With its input closed, killed when its caller goes, and forgotten when it ends. */
  ExecRequest.Builder in(Sandbox sandbox) {
    RunConfig layered = runConfig.over(sandbox.runDefaults());
    return ExecRequest.newBuilder()
        .setSandboxId(sandbox.current().sandbox().toString())
        .addAllArgv(argv)
        .putAllBoxEnv(sandbox.runDefaults().envVars())
        .putAllEnv(runConfig.envVars())
        .setWorkDir(nullToEmpty(layered.workDir()))
        .setUser(nullToEmpty(layered.user()))
        .setTimeoutSeconds(timeoutSeconds)
        .setCommandId(UUID.randomUUID().toString());
  }

  /** A string goes through the shell, and a list does not. */
  private static List<String> argv(Field body) {
    Field command = body.get("command");
    String shell = body.get("shell").optional(Command::argument).orElse("").strip();
    List<String> argv =
        command.isList()
            ? command.list(MAX_ARGUMENTS, Command::argument)
            : List.of(shell.isEmpty() ? "/bin/bash" : shell, "-c", argument(command));
    if (argv.isEmpty() || argv.getFirst().isEmpty()) {
      throw command.invalid("must name a program");
    }
    return argv;
  }

  private static String argument(Field field) {
    return field.text(MAX_ARGUMENT_BYTES);
  }

  private static RunConfig runConfig(Field body) {
    Field whole = body.get("run_config");
    var parts =
        new RunConfig(null, RunConfig.workDir(body.get("cwd")), EnvVars.read(body.get("env")));
    if (!whole.isBlank() && (parts.workDir() != null || !parts.envVars().isEmpty())) {
      throw whole.invalid("can't be sent together with env or cwd");
    }
    return RunConfig.read(whole).over(parts);
  }

  private static int timeoutSeconds(Field body) {
    var timeout = body.get("timeout").optional(given -> given.integer(0, MAX_TIMEOUT_SECONDS));
    Field synonym = body.get("timeout_seconds");
    var seconds = synonym.optional(given -> given.integer(0, MAX_TIMEOUT_SECONDS));
    if (timeout.isPresent() && seconds.isPresent() && !timeout.equals(seconds)) {
      throw synonym.invalid("differs from timeout: send one of them");
    }
    return timeout.or(() -> seconds).map(Long::intValue).orElse(DEFAULT_TIMEOUT_SECONDS);
  }
}
