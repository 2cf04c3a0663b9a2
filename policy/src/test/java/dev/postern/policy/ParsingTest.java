package dev.postern.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          example.com:abc              | port from 1 to 65535
          example.com:99999            | port from 1 to 65535
          example.com:                 | port from 1 to 65535
          https://example.com/v1       | write "example.com"
          postgres://u:pw@db.test:5432 | write "db.test:5432"
          example.com/                 | write "example.com"
          .example.com                 | write "*.example.com"
          api.*.com                    | first label
          10.0.0.0/8:22                | write "10.0.0.0/8"
          10.1.2.3/8                   | write "10.0.0.0/8"
          10.0.0.0/33                  | length from 0 to 32
          1.2.3                        | not a host name
          0x7f000001                   | not a host name
          010.0.0.1                    | not a host name
          a.test, b.test               | not a host name
          faß.test                     | two ASCII forms
          ~(a                          | not an RE2 regex
          ~(?=a)                       | not an RE2 regex
          ~((a{1000}){1000}){1000}     | repeats too much
          ' '                          | an entry has
          """)
  void anUnreadableEntryIsRejectedWithItsCause(String entry, String cause) {
    assertThatThrownBy(() -> Destinations.Entry.parse(entry))
        .isInstanceOf(InvalidInput.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("pw");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"~\u1c80", "~[0-\ufffd]", "~\\x{1c80}", "~[\\x00-\\x{0ffff}]", "~\\xe9", "~\\351"})
  @Timeout(value = 5, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aRegexBeyondAsciiIsRefusedBeforeItsCaseIsFolded(String entry) {
    assertThatThrownBy(() -> Destinations.Entry.parse(entry)).hasMessageContaining("not ASCII");
  }

  @Test
  void aLabelTooLongForPunycodeIsNoHostName() {
    assertThat(InvalidInput.faultOf(() -> HostName.parse("é".repeat(1_001) + ".test")))
        .get()
        .asString()
        .endsWith("is not a host name");
  }

  @Test
  void aRegexMayEscapeAscii() {
    assertThat(
            Destinations.Entry.parse("~\\x41\\x{0062}\\143")
                .hosts()
                .contains(HostName.parse("abc")))
        .isTrue();
  }

  @Test
  void aListHasALimitOnEntriesAndOnRegexes() {
    var name = Destinations.Entry.parse("a.test");
    var regex = Destinations.Entry.parse("~([a-z0-9-]{1,63}\\.){1,10}test");
    assertThat(
            new Destinations(Collections.nCopies(100_000, name)).find(HostName.parse("a.test"), 0))
        .isPresent();
    assertThatThrownBy(() -> new Destinations(Collections.nCopies(100_001, name)))
        .hasMessageContaining("100000");
    assertThatThrownBy(() -> new Destinations(Collections.nCopies(100, regex)))
        .hasMessageContaining("regexes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "*:443", "*.com", "203.0.113.1", "10.0.0.0/8", "~.*"})
  void aRuleNeedsADomainName(String pattern) {
    assertThatThrownBy(() -> HostPattern.parse(pattern)).isInstanceOf(InvalidInput.class);
  }

  @ParameterizedTest
  @CsvSource({
    "' /repos/** ', /repos/*",
    "*, /*",
    "**/x, */x",
    "/a b/ü, /a%20b/%C3%BC",
    "/a%2Fb, /a%2Fb"
  })
  void aPathPatternHasOneCanonicalForm(String typed, String canonical) {
    assertThat(PathPattern.parse(typed)).hasToString(canonical);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "repos", "/v1*", "/a/*/b", "/a?b=c", "/a/../b"})
  void aPathPatternThatCouldNeverMatchIsRejected(String pattern) {
    assertThatThrownBy(() -> PathPattern.parse(pattern)).isInstanceOf(InvalidInput.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HOST",
        "Content-Length",
        "transfer-encoding",
        "Connection",
        "X Y",
        "X:",
        "X\r\nY",
        ""
      })
  void aRuleCannotSetFramingHeadersOrBrokenNames(String name) {
    assertThatThrownBy(() -> HeaderName.parse(name)).isInstanceOf(InvalidInput.class);
  }

  @Test
  void aTemplateTakesEachSecretAsTextWithoutItsLineEnd() {
    Secret value =
        Template.parse("{\"k\": \"{A}\"} { B }").render(key -> Secret.of(key + "$1{A}\r\n"));
    assertThat(new String(value.reveal(), UTF_8)).isEqualTo("{\"k\": \"A$1{A}\"} B$1{A}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\ufeff%s\r\n", "%s\u00a0", "\u200b %s\u200b"})
  void whatCannotBeSeenAroundPastedTextIsDropped(String pasted) {
    Secret value = Template.parse("Bearer {A}").render(_ -> Secret.of(pasted.formatted("sk-1")));
    assertThat(new String(value.reveal(), UTF_8)).isEqualTo("Bearer sk-1");
    assertThat(PathPattern.parse(pasted.formatted("/v1/models"))).hasToString("/v1/models");
    assertThat(Destinations.Entry.parse(pasted.formatted("a.test:22"))).hasToString("a.test:22");
    assertThat(HostPattern.parse(pasted.formatted("*.a.test"))).hasToString("*.a.test");
    assertThat(BoundHosts.pattern(pasted.formatted("*.a.test"))).hasToString("*.a.test");
    assertThat(SecretKey.parse(pasted.formatted("KEY"))).hasToString("KEY");
    assertThat(HeaderName.parse(pasted.formatted("X-Key"))).hasToString("X-Key");
    assertThat(Method.parse(pasted.formatted("get"))).hasToString("GET");
  }

  @Test
  void aSecretCannotEndItsHeader() {
    assertThatThrownBy(() -> Template.parse("{A}").render(_ -> Secret.of("sk-1\r\nX: y")))
        .isInstanceOf(InvalidInput.class)
        .hasMessageNotContaining("sk-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Bearer sk-1", "Bearer ${sk-1}", "Bearer {{sk-1}}"})
  void aTemplateNeedsAReferenceAndItsErrorDoesNotQuoteIt(String text) {
    assertThatThrownBy(() -> Template.parse(text))
        .isInstanceOf(InvalidInput.class)
        .hasMessageNotContaining("sk-1");
  }
}
