package dev.postern.api.file;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
  private static final String ETAG = "\"v1\"";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''              | ''     | ''                            | 10 | Whole[]
          ''              | ''     | bytes=2-4                     | 10 | Part[offset=2, length=3]
          ''              | ''     | Bytes = 2 -                   | 10 | Part[offset=2, length=8]
          ''              | ''     | bytes=2-99999999999999999999  | 10 | Part[offset=2, length=8]
          ''              | ''     | bytes=-3                      | 10 | Part[offset=7, length=3]
          ''              | ''     | bytes=-30                     | 10 | Part[offset=0, length=10]
          ''              | ''     | bytes=-3                      | 0  | Whole[]
          ''              | ''     | bytes=-0                      | 10 | PastTheEnd[]
          ''              | ''     | bytes=10-                     | 10 | PastTheEnd[]
          ''              | ''     | bytes=0-                      | 0  | PastTheEnd[]
          ''              | ''     | bytes=4-2                     | 10 | Whole[]
          ''              | ''     | bytes=-                       | 10 | Whole[]
          ''              | ''     | bytes=0-1,4-5                 | 10 | Whole[]
          ''              | "v1"   | bytes=0-0                     | 10 | Part[offset=0, length=1]
          ''              | "v0"   | bytes=10-                     | 10 | Whole[]
          ''              | W/"v1" | bytes=0-0                     | 10 | Whole[]
          "v0", W/"v1"    | ''     | bytes=10-                     | 10 | Unchanged[]
          *               | ''     | ''                            | 10 | Unchanged[]
          "v0"            | ''     | ''                            | 10 | Whole[]
          """)
  void conditionsComeBeforeTheRange(
      String ifNoneMatch, String ifRange, String range, long size, String selected) {
    assertThat(Selection.of(ifNoneMatch, ifRange, range, ETAG, size)).hasToString(selected);
  }

  @Property(seed = "1")
  void aPartLiesInsideTheFile(
      @ForAll @Chars({'0', '1', '9', '-'}) @StringLength(max = 24) String bounds,
      @ForAll @LongRange(max = Long.MAX_VALUE) long size) {
    if (Selection.of("", "", "bytes=" + bounds, ETAG, size) instanceof Selection.Part part) {
      assertThat(part.offset()).isBetween(0L, size - 1);
      assertThat(part.length()).isBetween(1L, size - part.offset());
    }
  }
}
