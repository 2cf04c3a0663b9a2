package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code explain} says what the proxy does. */
class ExplainTest extends CloudEndToEnd {
  private static final List<String> HOSTS = List.of("api.test", "eu.api.test", "other.test");
  private static final List<String> PATHS =
      List.of("/", "/repos/a", "/repos/../user", "/repos/%2e%2e/x", "/user?a=/repos/");
  private static final List<String> METHODS = List.of("GET", "POST", "TRACE");
  private static final List<String> PATTERNS =
      List.of(
          "api.test",
          "*.api.test",
          "other.test",
          "api.test:8443",
          "api.test:8080",
          "other.test:8080");
  private static final List<String> ENTRIES =
      Stream.concat(
              PATTERNS.stream(),
              Stream.of(
                  "*",
                  "*:8443",
                  "*:8080",
                  "*.test:8080",
                  "*.test",
                  "api.test:80",
                  "~.*api\\.test",
                  "203.0.113.0/24"))
          .toList();

  private final Random random = new Random(1);

  @Test
  void forRandomConfigsAndRequestsItAgreesWithTheOriginAndTheLog() {
    for (String host : HOSTS) {
      Stream.of(
              internet.https(host),
              internet.https(host, options -> options.setPort(8443)),
              internet.http(host, 80),
              internet.http(host, 8080))
          .forEach(origin -> origin.answer(ExplainTest::nameHeaders));
    }
    Box box = api.box();
    var outcomes = new TreeSet<String>();

    for (int round = 0; round < 20; round++) {
      JsonObject config = config();
      box.patch(config.encode()).ok();
      List<List<String>> requests =
          Stream.generate(() -> List.of(any(METHODS), url())).limit(15).toList();
      List<String> seen =
          box.run(requests.stream().map(ExplainTest::curl).collect(joining()))
              .stdout()
              .lines()
              .toList();
      for (int i = 0; i < requests.size(); i++) {
        JsonObject said = box.explain(requests.get(i).getFirst(), requests.get(i).getLast());
        boolean allowed = said.getString("decision").equals("allow");
        assertThat(seen.get(i))
            .as("%s under %s", requests.get(i), config)
            .isIn(
                allowed
                    ? List.of("got " + said.getJsonArray("headers").getList())
                    : List.of(said.getString("message"), ""));
        outcomes.add(
            said.getString("reason") + (said.getValue("rule") == null ? "" : " with a rule"));
      }
    }

    assertThat(outcomes)
        .contains(
            "in_allow_list with a rule",
            "not_in_deny_list",
            "not_in_allow_list",
            "in_deny_list",
            "port_closed",
            "cleartext_credential");
    assertThat(
            box.events("").stream()
                .map(event ->
                    event.getString("reason")
                        + (event.getValue("rule") == null ? "" : " with a rule"))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(outcomes);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, ' HTTPS://S3.amazonaws.com/b#x ', allow, not_in_deny_list, Authorization",
    "GET, http://s3.amazonaws.com/b, deny, cleartext_credential,",
    "GET, https://sts.amazonaws.com/?Action=GetSessionToken, deny, credential_action,",
    "get, https://storage.googleapis.com/storage/v1/b, allow, not_in_deny_list, Authorization",
    "POST, https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/a:generateAccessToken, deny, credential_action,",
    "GET, https://a--ol-s3.s3.amazonaws.com/key, deny, credential_action,",
    "GET, http://host.postern.internal, deny, address_guarded,",
    "GET, postgres://me:password@db.test:5432/db, deny, port_closed,",
    "GET, ssh://db.test:443, deny, bad_request,"
  })
  void itKnowsTheCloudsTheGuardAndOtherProtocolsAndSendsNothing(
      String method, String url, String decision, String reason, String header) {
    var google = new GoogleStandIn();
    Box box = box(KEY.rule(), GoogleKey.FIRST.rule());

    JsonObject said = box.explain(method, url);

    assertThat(said.getString("decision") + " " + said.getString("reason"))
        .isEqualTo(decision + " " + reason);
    assertThat(said.getJsonArray("headers"))
        .containsExactlyElementsOf(Stream.ofNullable(header).toList());
    assertThat(google.grants()).isEmpty();
    assertThat(box.events("")).isEmpty();
  }

  @Test
  void aQuestionThatCannotBeReadIsRefusedByItsField() {
    String explain = api.box().path() + "/explain";

    assertRefused(
        api.send("POST", explain, "{\"url\": \"example.com\"}"), 422, "url", "https://example.com");
    assertRefused(api.send("POST", explain, "{\"url\": \"tcp://db.test\"}"), 422, "needs its port");
    assertRefused(
        api.send("POST", explain, "{\"url\": \"http://a.test\", \"methd\": \"GET\"}"),
        422,
        "methd");
    assertRefused(
        api.send("POST", explain, "{\"url\": \"http://a.test\", \"headers\": {\"a b\": \"c\"}}"),
        422,
        "could send");
  }

  private static void nameHeaders(HttpServerRequest request) {
    request
        .response()
        .end(
            "got "
                + request.headers().names().stream()
                    .filter(name -> name.startsWith("x-"))
                    .toList());
  }

  private static String curl(List<String> request) {
    return "echo \"$(curl -s --path-as-is -X %s '%s')\"\n"
        .formatted(request.getFirst(), request.getLast());
  }

  private String url() {
    String host = any(HOSTS);
    return any(List.of(
                "https://@",
                "https://@",
                "http://@",
                "https://@:8443",
                "http://@:8080",
                "http://@:8080"))
            .replace("@", host)
        + any(PATHS);
  }

  private JsonObject config() {
    var rules = new JsonArray();
    var allowed = new ArrayList<>(some(ENTRIES, 4));
    for (int i = 0; i < 3; i++) {
      List<String> hosts = List.of(any(PATTERNS), any(PATTERNS));
      allowed.addAll(some(hosts, 3));
      rules.add(
          JsonObject.of("name", "r" + i, "match_hosts", hosts)
              .put("match_paths", some(List.of("/repos/*", "/user"), 1))
              .put("match_methods", some(METHODS, 1))
              .put("allow_cleartext", random.nextInt(4) == 0)
              .put("headers", List.of(opaque(newSecret()).put("name", "x-" + i))));
    }
    boolean allows = random.nextBoolean();
    // A range in a deny list is the one thing that takes a look-up, which explain never makes.
    List<String> entries = allows ? allowed : some(ENTRIES.subList(0, ENTRIES.size() - 1), 2);
    return JsonObject.of(
        "rules",
        rules,
        "no_proxy",
        some(HOSTS, 1),
        "access_control",
        JsonObject.of(allows ? "allow_list" : "deny_list", entries));
  }

  private List<String> some(List<String> choices, int most) {
    return Stream.generate(() -> any(choices)).limit(random.nextInt(most + 1)).toList();
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
