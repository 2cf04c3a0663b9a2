package dev.postern.node.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.postern.node.Fuzz;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;

/** A search: its glob | a path | the text to find | a file. */
public final class SearchFuzzer {
  /** As the API allows. */
  private static final int MAX_GLOB_BYTES = 1_024;

  private SearchFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 4);
    String path = Fuzz.text(fields.get(1));
    if (fields.get(0).length() > MAX_GLOB_BYTES || path.length() > MAX_GLOB_BYTES / 2) {
      return;
    }
    try {
      var _ = matches(Fuzz.text(fields.get(0)), path);
    } catch (StatusRuntimeException _) {
      // The pattern is refused.
    }
    if (Splitter.on('/').splitToStream(path).noneMatch(name -> name.matches("\\.{0,2}"))) {
      assertThat(matches(path.replaceAll("[^/]", "\\\\$0"), path))
          .as("its own name, escaped")
          .isTrue();
    }
    if (fields.get(2).matches("[^\\n\\x00]+") && fields.get(3).indexOf(0) < 0) {
      checkLines(Fuzz.text(fields.get(2)), fields.get(3));
    }
  }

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

  private static void checkLines(String wanted, String file) {
    var expected = new ArrayList<String>();
    List<String> all = Splitter.on('\n').splitToList(file);
    for (int i = 0; i < all.size(); i++) {
      String line = all.get(i);
      if (line.contains(new String(wanted.getBytes(UTF_8), ISO_8859_1))) {
        String start = line.substring(0, Math.min(line.length(), Lines.MAX_LINE_BYTES));
        expected.add((i + 1) + " " + Fuzz.text(start).replaceFirst("\r\\z", ""));
      }
    }
    var found = new ArrayList<String>();
    var lines = new Lines(wanted, (number, text) -> found.add(number + " " + text));
    Fuzz.pieces(file).forEach(piece -> lines.read(Fuzz.bytes(piece), piece.length()));
    lines.read(new byte[0], 0);
    assertThat(found).isEqualTo(expected);
  }
}
