package dev.postern.policy;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Optional;

/** Text that can't be read as what it should be. The message is for whoever wrote it. */
public final class InvalidInput extends RuntimeException {
  private static final int MAX_QUOTED = 120;

  public InvalidInput(String message) {
    super(message, null, false, false);
  }

  /** What a parser has against its input, if anything. */
  public static Optional<String> faultOf(Runnable parser) {
    try {
      parser.run();
      return Optional.empty();
    } catch (InvalidInput e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** Makes someone else's text safe for a message or a log line. */
  public static String quote(String text) {
    String shown = Ascii.truncate(text, MAX_QUOTED, "...");
    return '"' + CharMatcher.javaIsoControl().replaceFrom(shown, '?') + '"';
  }
}
