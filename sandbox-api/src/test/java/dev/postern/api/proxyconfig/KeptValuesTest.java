package dev.postern.api.proxyconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.api.http.JsonBody;
import dev.postern.policy.Access;
import dev.postern.policy.Destination;
import dev.postern.policy.Destinations;
import dev.postern.policy.HostName;
import dev.postern.policy.HostPattern;
import dev.postern.policy.Policy;
import dev.postern.policy.Rule.Filter;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Configs are written with single quotes here. */
class KeptValuesTest {
  private static final String HEADER = "[{'name': 'A', 'type': 'opaque'}]";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ['a.test', 'b.test']                  | ['B.test.']
          ['*.a.test']                          | ['x.a.test:443', '*.y.a.test']
          ['a.test'], 'match_port': 81          | ['a.test:81']
          ['a.test'], 'allow_cleartext': true   | ['a.test']
          ['a.test'], 'enabled': false          | ['a.test'], 'match_paths': ['/a']
          """)
  void aValueIsKeptForTheSamePlacesOrFewer(String before, String after) {
    Submission next = read(rule("r", after));
    next.checkKeptValues(read(rule("r", before)).config());
    assertThat(next.credentials().toBindRequest().getKeptHandlesList()).containsExactly("a@r");
    assertThat(next.credentials().toBindRequest().getOpaqueValuesMap()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ['a.test']                    | ['a.test', 'b.test']                | to b.test:443
          ['*.a.test']                  | ['a.test']                          | to a.test:443
          ['x.a.test']                  | ['*.a.test']                        | to *.a.test:443
          ['a.test']                    | ['a.test:81']                       | to a.test:81
          ['a.test']                    | ['a.test'], 'match_port': 81        | to a.test:81
          ['a.test'], 'match_port': 81  | ['a.test']                          | to a.test:443
          ['a.test']                    | ['a.test'], 'allow_cleartext': true | without TLS
          ['a.test'], 'allow_cleartext': true, 'match_scheme': 'https' | ['a.test'], 'allow_cleartext': true | without TLS
          """)
  void aValueThatWouldGoSomewhereNewMustBeSentAgain(String before, String after, String where) {
    assertRefused(rule("r", before), rule("r", after), where + ": send the value again");
  }

  @Test
  void aValueStaysWithItsRuleNameOrItsCallbackUrl() {
    String url = "https://auth.test/a";
    assertRefused(rule("r", "['a.test']"), rule("other", "['a.test']"), "stores none");
    assertRefused(callback(url), callback(url + "b"), "stores none");
    assertRefused(callback(url), rule(url, "['a.test']"), "stores none");
    assertRefused(rule(url, "['a.test']"), callback(url), "stores none");
  }

  @Property(seed = "1")
  void reachAgreesWithWhatThePolicyEnforces(
      @ForAll("rules") Rule before, @ForAll("rules") Rule after) {
    assertThat(Reach.of(after).beyond(Reach.of(before)).isEmpty())
        .isEqualTo(covered(before).containsAll(covered(after)));
  }

  @Provide
  Arbitrary<Rule> rules() {
    Arbitrary<String> pattern =
        Combinators.combine(
                Arbitraries.of("a.test", "*.a.test", "b.a.test", "*.b.a.test"),
                Arbitraries.of("", ":80", ":443", ":81"))
            .as(String::concat);
    return Combinators.combine(
            pattern.list().ofMinSize(1).ofMaxSize(4), Arbitraries.of(443, 81).injectNull(0.6))
        .as((hosts, port) ->
            new Rule(
                "r", null, null, true, hosts, List.of(), List.of(), List.of(), null, port, false,
                List.of(), Map.of(), null, null, List.of(), List.of()));
  }

  private static Set<Destination> covered(Rule rule) {
    var enforced =
        new dev.postern.policy.Rule<>(
            "r",
            rule.matchHosts().stream().map(HostPattern::parse).toList(),
            rule.compile().getMatchPort(),
            Filter.NONE,
            false,
            "credential");
    var policy = new Policy<>(Access.DEFAULT, Destinations.NONE, List.of(enforced), List.of());
    return Stream.of("a.test", "b.a.test", "c.a.test", "c.b.a.test")
        .flatMap(
            host -> Stream.of(80, 443, 81).map(port -> new Destination(HostName.parse(host), port)))
        .filter(destination -> !policy.decide(destination).rules().isEmpty())
        .collect(Collectors.toSet());
  }

  private static void assertRefused(String before, String after, String words) {
    ProxyConfig stored = read(before).config();
    Submission next = read(after);
    assertThatThrownBy(() -> next.checkKeptValues(stored))
        .hasMessageContainingAll("headers[0].value: ", words);
  }

  private static String rule(String name, String hostsAndMore) {
    return "'rules': [{'name': '%s', 'headers': %s, 'match_hosts': %s}]"
        .formatted(name, HEADER, hostsAndMore);
  }

  private static String callback(String url) {
    return "'callbacks': [{'url': '%s', 'request_headers': %s, 'match_hosts': ['a.test'], 'ttl_seconds': 60}]"
        .formatted(url, HEADER);
  }

  private static Submission read(String fields) {
    String body = ("{'proxy_config': {" + fields + "}}").replace('\'', '"');
    return Submission.read(JsonBody.read(new ByteArrayInputStream(body.getBytes(UTF_8))));
  }
}
