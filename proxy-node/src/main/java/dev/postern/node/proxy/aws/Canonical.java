package dev.postern.node.proxy.aws;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.postern.policy.Paths;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The parts of a request as SigV4 writes them. Each character of text here is one byte. */
final class Canonical {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();
  private static final CharMatcher BLANK = CharMatcher.anyOf(" \t");
  private static final CharMatcher UNRESERVED =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.anyOf("-_.~"))
          .precomputed();

  /** One of a query or a form: as it was sent, and decoded. */
  record Parameter(String sent, String name, String value) {}

  private Canonical() {}

  static String value(String header) {
    return BLANK.trimAndCollapseFrom(header, ' ');
  }

  /**
   * Appends the path's line and the query's. S3 alone neither tidies a path nor encodes it twice.
   */
  static void target(String target, boolean s3, StringBuilder out) {
    int mark = target.indexOf('?');
    String path = mark < 0 ? target : target.substring(0, mark);
    List<String> segments = Splitter.on('/').splitToList(path.substring(1));
    for (String segment : s3 ? segments : tidy(segments)) {
      out.append('/').append(encode(s3 ? Paths.decode(segment) : segment));
    }
    out.append('\n');
    if (mark >= 0) {
      out.append(
          parameters(target.substring(mark + 1)).stream()
              .map(each -> Map.entry(encode(each.name), encode(each.value)))
              .sorted(
                  Map.Entry.<String, String>comparingByKey()
                      .thenComparing(Map.Entry.comparingByValue()))
              .map(each -> each.getKey() + "=" + each.getValue())
              .collect(Collectors.joining("&")));
    }
    out.append('\n');
  }

  static List<Parameter> parameters(String query) {
    return Splitter.on('&')
        .omitEmptyStrings()
        .splitToStream(query)
        .map(sent -> {
          String[] pair = sent.replace('+', ' ').split("=", 2);
          return new Parameter(
              sent, Paths.decode(pair[0]), pair.length == 1 ? "" : Paths.decode(pair[1]));
        })
        .toList();
  }

  private static List<String> tidy(List<String> segments) {
    var kept = new ArrayList<String>();
    for (String segment : segments) {
      if (segment.equals("..") && !kept.isEmpty()) {
        kept.removeLast();
      } else if (!segment.isEmpty() && !segment.equals(".") && !segment.equals("..")) {
        kept.add(segment);
      }
    }
    if (kept.isEmpty() || segments.getLast().isEmpty()) {
      kept.add("");
    }
    return kept;
  }

  private static String encode(String text) {
    if (UNRESERVED.matchesAllOf(text)) {
      return text;
    }
    var encoded = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (UNRESERVED.matches(c)) {
        encoded.append(c);
      } else {
        HEX.toHexDigits(encoded.append('%'), (byte) c);
      }
    }
    return encoded.toString();
  }
}
