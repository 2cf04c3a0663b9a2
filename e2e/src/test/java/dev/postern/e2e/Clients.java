package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs the tests in {@code src/test/clients}, which use other people's SDKs from beside the node.
 */
final class Clients {
  private static final Path SOURCES = Path.of("src/test/clients").toAbsolutePath();

  private Clients() {}

  static void javaScript(String file, Map<String, String> env) {
    javaScript(EndToEnd.api, file, env);
  }

  static void javaScript(Api api, String file, Map<String, String> env) {
    Result result = run(api, env, "node", file, "--test-reporter=spec", "--test-timeout=400000");
    assertThat(result.stdout()).containsPattern("pass [1-9]").contains("skipped 0");
  }

  static void python(String file, Map<String, String> env) {
    assertThat(run(EndToEnd.api, env, "python3", file).stderr())
        .containsPattern("Ran [1-9]")
        .endsWith("OK\n");
  }

  /** The environment is empty but for Postern's two variables, and those given. */
  private static Result run(
      Api api, Map<String, String> env, String program, String file, String... flags) {
    var argv = new ArrayList<>(List.of("env", "-i"));
    argv.add("LANGSMITH_ENDPOINT=" + api.endpoint());
    argv.add("LANGSMITH_API_KEY=" + api.key());
    argv.add("NODE_PATH=" + TestTools.PREFIX.resolve("npm/node_modules"));
    env.forEach((name, value) -> argv.add(name + "=" + value));
    argv.add(TestTools.PREFIX.resolve("bin/" + program).toString());
    argv.addAll(List.of(flags));
    argv.add(SOURCES.resolve(file).toString());
    Result result = Host.run(Map.of(), argv);
    assertThat(result.exitCode()).as("%s%s", result.stdout(), result.stderr()).isZero();
    return result;
  }
}
