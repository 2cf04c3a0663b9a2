package dev.postern.node.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *               | .env       | a/b
          ./src//*.py     | src/a.py   | src/x/a.py
          /w/**/*.py      | a.py       | a.pyc
          src/**          | src/a/b    | src
          a**b            | axb        | a/b
          *.{ts,{m,c}js}  | a.cjs      | a.js
          {a,b/c}/d       | b/c/d      | b/d
          {a}[b           | {a}[b      | ab
          ?               | 😀         | ab
          [!a-c]          | d          | b
          []{,}-]         | -          | a
          \\[id\\].(x)+   | [id].(x)+  | i.x
          """)
  void aPatternMatchesOnePathAndNotTheOther(String pattern, String matched, String other) {
    assertThat(matches(pattern, matched)).isTrue();
    assertThat(matches(pattern, other)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ../*                                 | '..'
          /other/*                             | relative
          [z-a]                                | backwards
          [[:digit:]]                          | named classes
          {a,a}{a,a}{a,a}{a,a}{a,a}{a,a}{a,a}  | at most 64
          """)
  void aBadPatternIsRefused(String pattern, String cause) {
    assertThatThrownBy(() -> Glob.under("/w", pattern)).hasMessageContaining(cause);
  }

  @Test
  @Timeout(5)
  void noPatternIsSlow() {
    assertThat(matches("*a".repeat(100) + "b", "a".repeat(255))).isFalse();
    assertThat(matches("**/a/".repeat(100) + "b", "a/".repeat(127) + "a")).isFalse();
  }

  @Provide
  Arbitrary<List<String>> patterns() {
    return Arbitraries.of("a", "b", "*", "**", "a*", "?b", "*a*", "[ab]", "{a,bb}")
        .list()
        .ofMinSize(1)
        .ofMaxSize(5);
  }

  @Provide
  Arbitrary<List<String>> paths() {
    return Arbitraries.of("a", "b", "ab", "bb", "c").list().ofMinSize(1).ofMaxSize(5);
  }

  @Property(seed = "1", tries = 3_000)
  void aGlobAgreesWithARegularExpression(
      @ForAll("patterns") List<String> pattern, @ForAll("paths") List<String> path) {
    String regex =
        pattern.stream()
            .map(name ->
                name.equals("**")
                    ? "(?:[^/]+/)*"
                    : name.replace("?", "[^/]").replace("*", "[^/]*").replace("{a,bb}", "(a|bb)")
                        + "/")
            .collect(joining("", "", pattern.getLast().equals("**") ? "[^/]+/" : ""));

    assertThat(matches(String.join("/", pattern), String.join("/", path)))
        .isEqualTo((String.join("/", path) + "/").matches(regex));
  }

  @Property(seed = "1")
  void anyTextIsAPatternOrIsRefused(
      @ForAll
          @Chars({'a', '[', ']', '!', '^', '-', '\\', '{', '}', ',', '*', '/', '\n'})
          @StringLength(max = 14)
          String pattern) {
    Throwable refusal = catchThrowable(() -> matches(pattern, "a"));

    assertThat(refusal == null || refusal instanceof StatusRuntimeException)
        .as("%s", refusal)
        .isTrue();
  }

  @Property(seed = "1", tries = 3_000)
  void linesAreFoundHoweverTheFileIsCut(
      @ForAll @Chars({'a', 'é', '\n'}) @StringLength(max = 40) String file,
      @ForAll @Chars({'a', 'é'}) @StringLength(min = 1, max = 3) String wanted,
      @ForAll @IntRange(min = 1, max = 9) int step) {
    var found = new ArrayList<String>();
    var lines = new Lines(wanted, (number, text) -> found.add(number + text));
    var bytes = new ByteArrayInputStream(file.getBytes(UTF_8));
    byte[] chunk = new byte[step];
    boolean more = true;
    while (more) {
      more = lines.read(chunk, bytes.readNBytes(chunk, 0, step));
    }

    List<String> all = file.lines().toList();
    assertThat(found)
        .isEqualTo(
            IntStream.range(0, all.size())
                .filter(i -> all.get(i).contains(wanted))
                .mapToObj(i -> (i + 1) + all.get(i))
                .toList());
  }

  @Property(seed = "1", tries = 300)
  void theFirstMatchesAreKeptInWhateverOrderTheyCome(
      @ForAll List<@IntRange(max = 99) Integer> found,
      @ForAll @IntRange(min = 1, max = 20) int limit) {
    var matches = new Matches(limit);
    List<String> paths = found.stream().map(number -> "/" + number).toList();
    paths.stream()
        .filter(matches::wants)
        .forEach(path -> matches.add(SearchMatch.newBuilder().setPath(path).build()));

    SearchReply reply = matches.reply(false);
    assertThat(reply.getMatchesList().stream().map(SearchMatch::getPath).toList())
        .isEqualTo(paths.stream().sorted().limit(limit).toList());
    assertThat(reply.getTruncated()).isEqualTo(paths.size() > limit);
  }

  /** As a walk would, it gives up where the pattern says that nothing lies below. */
  private static boolean matches(String pattern, String path) {
    Glob glob = Glob.under("/w", pattern);
    for (String name : Splitter.on('/').split(path)) {
      if (!glob.goesOn()) {
        return false;
      }
      glob = glob.after(name);
    }
    return glob.matches(false);
  }
}
