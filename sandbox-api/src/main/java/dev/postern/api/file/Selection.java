package dev.postern.api.file;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a request's conditions and range select of a file, by sections 13 and 14 of RFC 9110. */
sealed interface Selection {
  Pattern ONE_RANGE = Pattern.compile("(?i)bytes\\s*+=\\s*+(\\d*+)\\s*+-\\s*+(\\d*+)");

  record Whole() implements Selection {}

  record Part(long offset, long length) implements Selection {}

  record Unchanged() implements Selection {}

  record PastTheEnd() implements Selection {}

  /**
   * An absent header is empty. A range that is malformed, or one of several, selects the whole
   * file. So does a date in {@code If-Range}: a file can change twice in one second.
   */
  static Selection of(String ifNoneMatch, String ifRange, String range, String etag, long size) {
    if (Splitter.on(',')
        .trimResults()
        .splitToStream(ifNoneMatch)
        .anyMatch(Set.of("*", etag, "W/" + etag)::contains)) {
      return new Unchanged();
    }
    Matcher bounds = ONE_RANGE.matcher(range);
    if (!bounds.matches() || !(ifRange.isEmpty() || ifRange.equals(etag))) {
      return new Whole();
    }
    long last = bounds.group(2).isEmpty() ? Long.MAX_VALUE : number(bounds.group(2));
    if (bounds.group(1).isEmpty()) {
      long length = Math.min(last, size);
      return last == 0
          ? new PastTheEnd()
          : length == 0 || bounds.group(2).isEmpty()
              ? new Whole()
              : new Part(size - length, length);
    }
    long first = number(bounds.group(1));
    if (last < first) {
      return new Whole();
    }
    return first >= size ? new PastTheEnd() : new Part(first, Math.min(last, size - 1) - first + 1);
  }

  private static long number(String digits) {
    return requireNonNullElse(Longs.tryParse(digits), Long.MAX_VALUE);
  }
}
