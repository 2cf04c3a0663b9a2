package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which requests get which headers. */
class HeaderRulesTest extends EndToEnd {
  private final String secret = newSecret();
  private final Origin origin = internet.https("api.test");

  @Test
  void headersOfAllThreeTypesReplaceWhatTheSandboxSent() {
    api.putSecret("PASTED", secret + "\r\n");
    Box box =
        api.box(
            """
            {"rules": [{"name": "r", "match_hosts": [" API.test. "], "headers": [
              {"name": "Authorization", "type": "workspace_secret", "value": "Bearer {PASTED}"},
              {"name": "X-Opaque", "type": "opaque", "value": "hidden"},
              {"name": "X-Plain", "type": "plaintext", "value": "shown"}]}]}
            """);

    box.run(
            "curl -f https://api.test -H 'authorization: a' -H 'AUTHORIZATION: b' -H 'X-Own: kept' -H 'Connection: X-Opaque' --http1.1")
        .output();

    Origin.Request request = origin.onlyRequest();
    assertThat(request.header("Authorization")).isEqualTo("Bearer " + secret);
    assertThat(request.header("X-Opaque")).isEqualTo("hidden");
    assertThat(request.header("X-Plain")).isEqualTo("shown");
    assertThat(request.header("X-Own")).isEqualTo("kept");
  }

  @Test
  void theFirstEnabledRuleThatMatchesWins() {
    Box box =
        api.box(
            """
            {"rules": [
              {"name": "off", "enabled": false, "match_hosts": ["api.test"], "headers": [%s]},
              {"name": "post", "match_hosts": ["api.test"], "match_methods": ["post"], "headers": [%s]},
              {"name": "org", "match_hosts": ["api.test"], "match_headers": ["X-Org: a"], "headers": [%s]},
              {"name": "rest", "match_hosts": ["api.test"], "headers": [%s], "env_vars": {"TOKEN": "dummy"}}]}
            """
                .formatted(marker("off"), marker("post"), marker("org"), marker("rest")));

    box.run(
            "curl https://api.test -d x -H 'X-Org: a' --next https://api.test -H 'X-Org: a' --next https://api.test -H 'X-Org: a' -H 'Connection: x-org' --http1.1")
        .output();

    assertThat(origin.requests())
        .map(request -> request.header("X-Rule"))
        .containsExactly("post", "org", "rest");
    assertThat(box.run("echo $TOKEN").output()).isEqualTo("dummy");
  }

  @Test
  void aPathThatLeavesItsRuleGetsNoCredentialAndIsForwardedAsSent() {
    Box box =
        api.box(
            """
            {"rules": [{"name": "r", "match_hosts": ["api.test"], "match_paths": ["/repos/*"], "headers": [%s]}]}
            """
                .formatted(marker("r")));
    var inside = List.of("/repos/@scope%2Fpkg?x=/../%zz", "/repos");
    var outside = List.of("/repos/../admin", "/repos/%2e%2e/admin", "/repos/..%2fadmin", "/reposx");

    for (String path : Stream.concat(inside.stream(), outside.stream()).toList()) {
      box.run("curl -f --path-as-is 'https://api.test" + path + "'").output();
    }

    assertThat(origin.requests())
        .filteredOn(r -> r.header("X-Rule") != null)
        .map(Origin.Request::uri)
        .isEqualTo(inside);
    assertThat(origin.requests())
        .filteredOn(r -> r.header("X-Rule") == null)
        .map(Origin.Request::uri)
        .isEqualTo(outside);
  }

  @Test
  void aRequestToPort80GetsItsCredentialOverTls() {
    Origin clear = internet.http("api.test", 80);

    api.boxAuthorizedFor("api.test", secret).run("curl -f http://api.test:80/a").output();

    assertThat(clear.connections()).isZero();
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo(secret);
  }

  @Test
  void aRuleCanAllowCleartext() {
    Origin clear = internet.http("api.test", 80);
    Box box =
        api.box(
            """
            {"rules": [{"name": "r", "match_hosts": ["api.test"], "allow_cleartext": true, "headers": [%s]}]}
            """
                .formatted(marker("r")));

    box.run("curl -f http://api.test").output();

    assertThat(clear.onlyRequest().header("X-Rule")).isEqualTo("r");
  }

  @Test
  void aCredentialCannotBeSteeredToAnotherHost() {
    Origin other = internet.https("other.test");
    Origin otherClear = internet.http("other.test", 80);
    Box box = api.boxAuthorizedFor("api.test", secret);

    assertThat(box.status("https://api.test -H 'Host: other.test'")).isEqualTo(421);
    assertThat(box.status("http://other.test -H 'Host: api.test'")).isEqualTo(421);
    assertThat(box.status("http://api.test --request-target http://other.test/")).isEqualTo(421);
    assertThat(box.status("http://api.test:443")).isEqualTo(403);
    assertThat(box.run("curl https://api.test --connect-to ::other.test:").stderr())
        .contains("alert access denied");
    assertThat(List.of(origin, other, otherClear)).allMatch(server -> server.connections() == 0);

    box.run("curl -f https://other.test -H 'Host: api.test'").output();
    box.run("curl -f https://api.test --connect-to ::" + internet.address("api.test") + ":")
        .output();
    assertThat(other.onlyRequest().header("Authorization")).isNull();
    assertThat(origin.onlyRequest().header("Authorization")).isNull();
  }

  @Test
  void aRedirectGoesBackToTheClientAndIsJudgedAfresh() {
    origin.answer(request ->
        request.response().setStatusCode(302).putHeader("Location", "https://other.test/").end());
    Origin other = internet.https("other.test");

    assertThat(api.boxAuthorizedFor("api.test", secret).run("curl -L https://api.test").output())
        .isEqualTo("ok");

    assertThat(other.onlyRequest().header("Authorization")).isNull();
  }

  @Test
  void traceGetsNoCredentialAndConnectIsRefused() {
    Box box = api.boxAuthorizedFor("api.test", secret);

    assertThat(box.status("https://api.test -X TRACE")).isEqualTo(200);
    assertThat(
            Wire.https(box, "api.test").send("CONNECT api.test:443 HTTP/1.1\nHost: api.test\n\n"))
        .startsWith("HTTP/1.1 403");

    assertThat(origin.onlyRequest().header("Authorization")).isNull();
  }

  @Test
  void twoSandboxesNeverShareAConnectionOrACredential() {
    api.boxAuthorizedFor("api.test", "first")
        .run("curl -f https://api.test; curl -f https://api.test")
        .output();
    api.boxAuthorizedFor("api.test", "second").run("curl -f https://api.test").output();

    assertThat(origin.requests())
        .map(r -> r.header("Authorization"))
        .containsExactly("first", "first", "second");
    assertThat(origin.connections()).isEqualTo(2);
  }

  private static String marker(String value) {
    return JsonObject.of("name", "X-Rule", "type", "plaintext", "value", value).encode();
  }

  @Test
  void aRuleCanBeNarrowedToHttpsAndToOnePort() {
    List<Origin> origins =
        List.of(
            internet.https("api.test", options -> options.setPort(8443)),
            origin,
            internet.http("api.test", 80));
    Box narrowed =
        api.box(
            """
            {"access_control": {"allow_list": ["api.test", "api.test:8443"]}, "rules": [
              {"name": "port", "match_hosts": ["api.test"], "match_port": 8443, "headers": [{"name": "X-Rule", "type": "plaintext", "value": "port"}]},
              {"name": "scheme", "match_hosts": ["api.test"], "match_scheme": "https", "headers": [{"name": "X-Rule", "type": "plaintext", "value": "scheme"}]}]}
            """);

    narrowed
        .run("curl -f --fail-early https://api.test:8443 https://api.test http://api.test")
        .output();

    assertThat(origins)
        .map(each -> each.onlyRequest().header("X-Rule"))
        .containsExactly("port", "scheme", null);
  }
}
