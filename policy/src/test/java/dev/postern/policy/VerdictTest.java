package dev.postern.policy;

import static dev.postern.policy.Policies.allow;
import static dev.postern.policy.Policies.at;
import static dev.postern.policy.Policies.deny;
import static dev.postern.policy.Policies.get;
import static dev.postern.policy.Policies.list;
import static dev.postern.policy.Policies.outcome;
import static dev.postern.policy.Policies.policy;
import static dev.postern.policy.Policies.rule;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.Policies.Sent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  private final Policy<String> policy =
      new Policy<>(
          deny("denied.test", "half.test:443", "*.quiet.test"),
          list("pinned.test", "*.quiet.test"),
          List.of(
              rule("repos", "api.test", "/repos/*", "/user"),
              rule("second", "api.test", "/user", "*/info/refs"),
              rule("glob", "*.api.test"),
              rule("half", "half.test"),
              rule("pinned", "pinned.test")),
          List.of(rule("callback", "api.test"), rule("callback", "minted.test")));

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          https://api.test/repos,            repos to https://api.test:443
          https://api.test/repos/a%2Fb/c..d, repos to https://api.test:443
          https://api.test/user,             repos to https://api.test:443
          https://API.test./user,            repos to https://api.test:443
          https://api.test/x/info/refs,      second to https://api.test:443
          https://api.test/user/keys,        nothing to https://api.test:443
          https://api.test/repository,       nothing to https://api.test:443
          https://a.b.api.test/../x,         glob to https://a.b.api.test:443
          https://minted.test/,              callback to https://minted.test:443
          https://other.test/,               nothing to https://other.test:443
          https://pinned.test/,              nothing to https://pinned.test:443
          http://pinned.test/,               nothing to http://pinned.test:80
          http://api.test/user,              repos to https://api.test:443
          http://api.test/public,            nothing to http://api.test:80
          http://half.test/,                 IN_DENY_LIST
          http://api.test:443/user,          CLEARTEXT_CREDENTIAL
          https://denied.test/,              IN_DENY_LIST
          """)
  void aRequestGetsTheFirstCredentialThatMatchesAndNeverInClear(String url, String outcome) {
    assertThat(get(policy, url)).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource({
    "/repos/../admin",
    "/repos/%2e%2e/admin",
    "/repos/.%2E/admin",
    "/repos/..%2fadmin",
    "/repos/..;/admin",
    "/repos/..\\admin",
    "/repos/..%5cadmin",
    "/repos/%252e%252e/admin",
    "/repos/a%2fb/../../admin",
    "/repos//../admin",
    "/repos/..",
    "/repos/..%20/admin",
    "/admin%00/info/refs",
    "/admin#/info/refs",
    "/reposx"
  })
  void aPathThatSomeServerReadsAsLeavingTheRuleGetsNoCredential(String path) {
    assertThat(get(policy, "https://api.test" + path)).startsWith("nothing");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          other.test,  api.test,        WRONG_HOST
          api.test,    denied.test,     WRONG_HOST
          api.test,    api.test:8443,   WRONG_HOST
          api.test,    api.test@x.test, BAD_REQUEST
          api.test,    '',              BAD_REQUEST
          api.test,    api.test:443,    repos to https://api.test:443
          203.0.113.1, api.test,        nothing to https://203.0.113.1:443
          203.0.113.1, denied.test,     IN_DENY_LIST
          """)
  void theHostHeaderMustAgreeWithTheConnection(String connected, String host, String outcome) {
    assertThat(
            outcome(policy.decide(at(connected)), new Sent(true, "GET", host, "/user", Map.of())))
        .isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          api.test,     API.test,     Decrypt
          api.test,     ,             Decrypt
          minted.test,  minted.test,  Decrypt
          other.test,   other.test,   PassThrough
          pinned.test,  pinned.test,  PassThrough
          203.0.113.1,  api.test,     PassThrough
          denied.test,  denied.test,  Explain
          203.0.113.1,  denied.test,  Explain
          a.quiet.test, a.quiet.test, Alert
          203.0.113.1,  a.quiet.test, Alert
          other.test,   api.test,     Alert
          api.test,     api.test%00,  Alert
          """)
  void tlsIsDecryptedOnlyForACredentialOrARefusal(String connected, String sni, String outcome) {
    assertThat(policy.decide(at(connected)).onTls(sni).getClass().getSimpleName())
        .isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource({"TRACE, nothing", "trace, nothing", "CONNECT, TUNNEL", "DELETE, repos"})
  void methodsThatEchoOrTunnelGetNoCredential(String method, String outcome) {
    assertThat(
            outcome(
                policy.decide(at("api.test")),
                new Sent(true, method, "api.test", "/user", Map.of())))
        .startsWith(outcome);
  }

  @Test
  void everyFilterMustHold() {
    var filter =
        new Rule.Filter(
            List.of(),
            List.of(Method.parse(" post")),
            List.of(HeaderCondition.parse("X-Org : a")),
            true);
    var verdict = policy(Access.DEFAULT, List.of(rule("r", "a.test", filter))).decide(at("a.test"));
    var org = Map.of("x-org", List.of("a"));

    assertThat(outcome(verdict, new Sent(true, "POST", "a.test", "/", org))).startsWith("r ");
    assertThat(
            List.of(
                new Sent(false, "POST", "a.test", "/", org),
                new Sent(true, "GET", "a.test", "/", org),
                new Sent(true, "POST", "a.test", "/", Map.of()),
                new Sent(true, "POST", "a.test", "/", Map.of("x-org", List.of("a", "b")))))
        .allSatisfy(request -> assertThat(outcome(verdict, request)).startsWith("nothing"));
  }

  @Test
  void aRuleWithAPortCoversThatPortAlone() {
    var hosts = List.of(HostPattern.parse("b.test"));
    var ports =
        policy(
            allow("*", "*:8443", "*:8080"),
            List.of(
                rule("a", "a.test:8443"),
                new Rule<>("b", hosts, 8080, Rule.Filter.NONE, true, "b")));

    assertThat(get(ports, "https://a.test:8443/")).isEqualTo("a to https://a.test:8443");
    assertThat(get(ports, "http://a.test:8443/")).isEqualTo("CLEARTEXT_CREDENTIAL");
    assertThat(get(ports, "https://a.test/")).startsWith("nothing");
    assertThat(get(ports, "http://b.test:8080/")).isEqualTo("b to http://b.test:8080");
    assertThat(get(ports, "https://b.test/")).startsWith("nothing");
  }

  @Test
  void aRuleOnAnyPortKeepsACallbackOffItsHost() {
    var both =
        new Policy<>(
            Access.DEFAULT,
            Destinations.NONE,
            List.of(rule("rule", "api.test:443", "/public")),
            List.of(rule("callback", "api.test")));

    assertThat(get(both, "http://api.test/admin")).isEqualTo("nothing to http://api.test:80");
  }

  @Test
  void noCredentialReachesANoProxyPortByWayOfPort80() {
    var pinned =
        new Policy<>(
            Access.DEFAULT, list("api.test:443"), List.of(rule("rule", "api.test")), List.of());

    assertThat(get(pinned, "http://api.test/")).isEqualTo("nothing to http://api.test:80");
  }
}
