package dev.postern.e2e;

import static org.awaitility.Awaitility.await;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Origins that check the credentials of every request. A box has a numbered config, whose key names
 * the box and that number, so a key shows where it belongs wherever it turns up.
 */
final class Witness {
  /** Starts every credential. */
  static final String MARK = "sk-witnessed-";

  static final String SHARED = "WITNESSED";

  /** What a box's requests carry: the number of its config, and that of the workspace secret. */
  record Seen(int config, int shared) {}

  private final Api api;
  private final Set<String> wrongs = ConcurrentHashMap.newKeySet();
  private final AtomicLong requests = new AtomicLong();
  private volatile String last = "";

  Witness(Api api, Internet internet) {
    this.api = api;
    internet.https("keyed.test").answerUnrecorded(this::expectKey);
    internet.https("plain.test").answerUnrecorded(this::expectNone);
    internet.http("plain.test", 80).answerUnrecorded(this::expectNone);
    share(api, 0).ok();
  }

  static String config(String box, int number) {
    return """
    {"rules": [{"name": "keyed", "match_hosts": ["keyed.test"], "headers": [
      {"name": "X-Config", "type": "plaintext", "value": "%d"},
      {"name": "X-Key", "type": "opaque", "value": "%s"},
      {"name": "X-Shared", "type": "workspace_secret", "value": "{%s}"}]}]}
    """
        .formatted(number, key(box, Integer.toString(number)), SHARED);
  }

  /** The request for a box with config 0. */
  static String creation(String box) {
    return "{\"name\": \"%s\", \"idle_ttl_seconds\": 0, \"proxy_config\": %s}"
        .formatted(box, config(box, 0));
  }

  static Api.Reply share(Api api, int number) {
    return api.send(
        "PUT",
        Api.SECRETS + "/" + SHARED,
        JsonObject.of("value", MARK + "shared-" + number).encode());
  }

  /** The number of the config in a box's JSON. */
  static int configOf(JsonObject box) {
    return Integer.parseInt(
        box.getJsonObject("proxy_config")
            .getJsonArray("rules")
            .getJsonObject(0)
            .getJsonArray("headers")
            .getJsonObject(0)
            .getString("value"));
  }

  static String askingCommand(String box) {
    return "curl -sS --fail-with-body -H 'X-Box: " + box + "' https://keyed.test";
  }

  static Seen read(String answer) {
    String[] numbers = answer.strip().split(" ", 2);
    return new Seen(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1]));
  }

  static Seen ask(Box box) {
    return read(box.run(askingCommand(box.name())).output());
  }

  Box box(String name) {
    return api.create(creation(name));
  }

  /** What the last request with a key carried. */
  Seen last() {
    return read(last);
  }

  long requests() {
    return requests.get();
  }

  void awaitMoreRequests() {
    long enough = requests() + 20;
    await().atMost(Duration.ofSeconds(30)).until(() -> requests() > enough);
  }

  /** Each credential that came from the wrong box, went to the wrong host, or was missing. */
  Set<String> wrongs() {
    return Set.copyOf(wrongs);
  }

  private static String key(String box, String config) {
    return MARK + box + "-" + config;
  }

  private void expectKey(HttpServerRequest request) {
    String config = request.getHeader("X-Config");
    String shared = String.valueOf(request.getHeader("X-Shared"));
    if (!key(request.getHeader("X-Box"), config).equals(request.getHeader("X-Key"))
        || !shared.startsWith(MARK)) {
      wrongs.add("keyed.test got " + request.headers());
    }
    last = config + " " + shared.replace(MARK + "shared-", "");
    answer(request, last);
  }

  private void expectNone(HttpServerRequest request) {
    if (request.headers().toString().contains(MARK)) {
      wrongs.add("plain.test got " + request.headers());
    }
    answer(request, "ok");
  }

  private void answer(HttpServerRequest request, String text) {
    requests.incrementAndGet();
    request.end().onSuccess(_ -> request.response().end(text));
  }
}
