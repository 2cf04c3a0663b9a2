package dev.postern.policy;

import static dev.postern.policy.Policies.allow;
import static dev.postern.policy.Policies.at;
import static dev.postern.policy.Policies.deny;
import static dev.postern.policy.Policies.get;
import static dev.postern.policy.Policies.policy;
import static dev.postern.policy.Policies.rule;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.Verdict.Route;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
  @ParameterizedTest
  @CsvSource({
    "a.test:80, true",
    "a.test:443, true",
    "203.0.113.1:443, true",
    "a.test:22, false",
    "a.test:8080, false"
  })
  void theDefaultPostureOpensTheWebAlone(String destination, boolean open) {
    assertThat(Access.DEFAULT.check(at(destination)).isEmpty()).isEqualTo(open);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # entry,            destination,          allows, denies
          example.com,        example.com:80,       true,   true
          example.com,        example.com:443,      true,   true
          example.com,        example.com:22,       false,  true
          example.com,        www.example.com:443,  false,  false
          ' Example.COM. ',   example.com:443,      true,   true
          bücher.example,     xn--bcher-kva.example:443, true, true
          example.com:22,     example.com:22,       true,   true
          example.com:22,     example.com:443,      false,  false
          *.example.com,      a.b.example.com:443,  true,   true
          *.example.com,      example.com:443,      false,  false
          *.example.com,      badexample.com:443,   false,  false
          *.example.com:5432, db.example.com:5432,  true,   true
          *.example.com:5432, db.example.com:443,   false,  false
          *,                  a.test:80,            true,   true
          *,                  a.test:22,            false,  true
          *,                  203.0.113.1:443,      false,  false
          *:443,              a.test:443,           true,   true
          *:443,              a.test:80,            false,  false
          ~api\\d\\.test,     api1.test:443,        true,   true
          ~API\\d\\.test,     api1.test:443,        true,   true
          ~api\\d\\.test,     api1.test:22,         false,  true
          ~api\\d\\.test,     api1.test.evil:443,   false,  false
          ~a\\.test|b\\.test, xb.test:443,          false,  false
          ~a\\.test:22,       a.test:22,            false,  false
          ~.*,                203.0.113.1:443,      false,  false
          203.0.113.4,        203.0.113.4:443,      true,   true
          203.0.113.4,        203.0.113.4:22,       false,  true
          203.0.113.4:22,     203.0.113.4:22,       true,   true
          [::1]:22,           [::1]:22,             true,   true
          2001:DB8:0::1,      [2001:db8::1]:443,    true,   true
          10.0.0.0/8,         10.9.8.7:80,          true,   true
          10.0.0.0/8,         10.9.8.7:22,          false,  true
          10.0.0.0/8,         11.0.0.0:80,          false,  false
          10.0.0.0/8,         [64:ff9b::a00:1]:80,  false,  true
          0.0.0.0/0,          [2001:db8::1]:443,    false,  false
          2001:db8::/33,      [2001:db8:7fff::]:80, true,   true
          2001:db8::/33,      [2001:db8:8000::]:80, false,  false
          """)
  void anEntryCoversWhatItsFormSays(
      String entry, String destination, boolean allows, boolean denies) {
    assertThat(allow(entry).check(at(destination)).isEmpty()).isEqualTo(allows);
    assertThat(
            deny(entry)
                .check(at(destination))
                .filter(r -> r.reason() == Reason.IN_DENY_LIST)
                .isPresent())
        .isEqualTo(denies);
  }

  @Test
  void anEmptyAllowListClosesEverythingEvenWhereARuleNamesTheHost() {
    assertThat(get(policy(allow(), List.of(rule("r", "api.test"))), "https://api.test/"))
        .isEqualTo("NOT_IN_ALLOW_LIST");
  }

  @Test
  void aRefusalNamesTheEntryThatWouldAllowItOrThatDeniesIt() {
    assertThat(allow().check(at("a.test:443")).orElseThrow().message()).contains("\"a.test\"");
    assertThat(allow().check(at("a.test:22")).orElseThrow().message()).contains("\"a.test:22\"");
    assertThat(deny("*.a.test").check(at("b.a.test")).orElseThrow().message())
        .contains("\"*.a.test\"");
  }

  @Test
  void aNameIsDeniedWhenAnyOfItsAddressesIs() {
    var verdict = policy(deny("203.0.113.0/28"), List.of()).decide(at("a.test"));
    var outside = Address.parse("203.0.113.16");
    assertThat(verdict.onAddresses(List.of(outside))).isEmpty();
    assertThat(verdict.onAddresses(List.of(outside, Address.parse("203.0.113.15")))).isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "db.test:5432, RAW",
    "db.test:22, RESET",
    "db.test:443, WEB",
    "web.test:80, WEB",
    "ssh.test:443, WEB_OR_RAW",
    "api.test:8443, WEB_OR_RAW",
    "api.test:9443, RESET"
  })
  void onlyAnEntryWithTheExactPortOpensRawTcp(String destination, Route route) {
    var access = allow("db.test:5432", "web.test", "ssh.test:443", "api.test:8443");
    var policy = policy(access, List.of(rule("a", "api.test:8443"), rule("b", "api.test:9443")));
    assertThat(policy.decide(at(destination)).route()).isEqualTo(route);
  }

  @Test
  void aHostIsNamedByARuleOrAnEntryButNotByAStar() {
    var rules = List.of(rule("r", "api.test"));
    assertThat(policy(Access.DEFAULT, rules).decide(at("api.test")).named()).isTrue();
    assertThat(policy(Access.DEFAULT, rules).decide(at("b.test")).named()).isFalse();
    assertThat(policy(allow("*:443", "*.test"), rules).decide(at("b.test")).named()).isTrue();
    assertThat(policy(allow("*", "*:443"), rules).decide(at("b.test")).named()).isFalse();
  }
}
