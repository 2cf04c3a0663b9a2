package dev.postern.e2e;

import static java.util.stream.Collectors.joining;

import io.vertx.core.json.JsonObject;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The packaged services with their PostgreSQL and Vault, run by {@code postern-stack}. */
public final class Stack {
  public static final List<String> OWN = List.of("secrets-service", "sandbox-api", "proxy-node");
  public static final List<String> SERVICES =
      Stream.concat(Stream.of("postgres", "vault"), OWN.stream()).toList();
  public static final Path CHECKOUT =
      Path.of(Objects.requireNonNull(System.getProperty("postern.checkout"), "use ./dev test e2e"));

  public static final boolean NATIVE = "native".equals(System.getenv("POSTERN_BUILD"));

  private final Path checkout;
  private final Path home;
  private final Map<String, String> settings;

  public Stack(Path home, Map<String, String> settings) {
    this(CHECKOUT, home, settings);
  }

  private Stack(Path checkout, Path home, Map<String, String> settings) {
    this.checkout = checkout;
    this.home = home;
    this.settings = new HashMap<>(settings);
    this.settings.put("POSTERN_HOME", home.toString());
  }

  public Path home() {
    return home;
  }

  /** Runs {@code postern-stack} with these arguments. */
  public Result command(String... arguments) {
    return run(settings, checkout.resolve("deploy/bin/postern-stack").toString(), arguments);
  }

  public void up() {
    command("up").output();
  }

  public void down() {
    command("down").output();
  }

  /** Replaces the node's process with one that has these settings too. */
  public void restartNode(Map<String, String> more) {
    restart("proxy-node", more);
  }

  /** The same for any service. */
  public void restart(String service, Map<String, String> more) {
    kill(service);
    at(checkout, home, more).up();
  }

  /** A stack with the same settings, and these too. */
  Stack at(Path otherCheckout, Path otherHome, Map<String, String> more) {
    var all = new HashMap<>(settings);
    all.putAll(more);
    return new Stack(otherCheckout, otherHome, all);
  }

  /** The command that runs this stack's build of a service, with the settings in that file. */
  public List<String> launcher(String service, Path properties) {
    return List.of(
        CHECKOUT + "/deploy/bin/postern-service",
        service,
        home + "/run/" + service + ".app",
        "-Dquarkus.config.locations=" + properties.toUri().getRawPath());
  }

  public long pid(String service) {
    return Long.parseLong(Host.read(home.resolve("run/" + service + ".pid")).strip());
  }

  /** Ends a service as a crash would. */
  public void kill(String service) {
    ProcessHandle process = ProcessHandle.of(pid(service)).orElseThrow();
    process.destroyForcibly();
    process.onExit().join();
  }

  /** Sends a service a signal, by its name. PostgreSQL's other processes get it too. */
  public void signal(String service, String signal) {
    String others = service.equals("postgres") ? " $(pgrep -P %d)".formatted(pid(service)) : "";
    Host.run("bash", "-c", "kill -s " + signal + " " + pid(service) + others).output();
  }

  /** Asks a service to end. */
  public CompletableFuture<?> terminate(String service) {
    ProcessHandle process = ProcessHandle.of(pid(service)).orElseThrow();
    process.destroy();
    return process.onExit();
  }

  /** A service's port, or that of {@code rest} or {@code SERVICE-health}. */
  public int port(String name) {
    return Integer.parseInt(setting("ports", name));
  }

  /** One value from a file of {@code key=value} lines in the stack's home. */
  public String setting(String file, String key) {
    return Unchecked.get(() -> {
      var values = new Properties();
      values.load(new StringReader(Host.read(home.resolve(file))));
      return Objects.requireNonNull(values.getProperty(key), key);
    });
  }

  public Api api() {
    return new Api(setting("env", "LANGSMITH_ENDPOINT"), setting("env", "LANGSMITH_API_KEY"));
  }

  public Api operator() {
    return new Api(api().endpoint(), Host.read(home.resolve("operator-key")).strip());
  }

  public String log(String service) {
    return Host.read(home.resolve("logs/" + service + ".log"));
  }

  public String logs() {
    return Stream.concat(SERVICES.stream(), Stream.of("egress")).map(this::log).collect(joining());
  }

  /** The fields of each line of this category in a log. */
  public List<JsonObject> lines(String log, String category) {
    return log(log)
        .lines()
        .filter(line -> line.contains("\"loggerName\":\"" + category + "\"") && line.endsWith("}"))
        .map(line -> new JsonObject(line).getJsonObject("mdc"))
        .toList();
  }

  public String metrics(String service) {
    return api().get("http://127.0.0.1:" + port(service + "-health") + "/q/metrics").ok().body();
  }

  /** Every row of the database, as SQL. */
  public String dumpDatabase() {
    return askDatabase("pg_dump", "--data-only");
  }

  /** Runs SQL on the API's database, and gives the bare values that it selects. */
  public String query(String sql) {
    return askDatabase("psql", "-qAtc" + sql);
  }

  private String askDatabase(String client, String argument) {
    String password = setting("config/sandbox-api.properties", "quarkus.datasource.password");
    String url = "postgresql://postern@127.0.0.1:" + port("postgres") + "/postern";
    return run(Map.of("PGPASSWORD", password), client, argument, url).output();
  }

  /** Runs Vault's own client with a token. */
  public Result vault(String token, String... arguments) {
    String url = "http://127.0.0.1:" + port("vault");
    return run(Map.of("VAULT_ADDR", url, "VAULT_TOKEN", token), "vault", arguments);
  }

  public String vaultRootToken() {
    return Host.read(home.resolve("vault/keys/init"))
        .replaceAll("(?s).*Initial Root Token: (\\S+).*", "$1");
  }

  private static Result run(Map<String, String> env, String program, String... arguments) {
    return Host.run(env, Stream.concat(Stream.of(program), Stream.of(arguments)).toList());
  }
}
