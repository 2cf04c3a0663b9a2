package dev.postern.policy;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;

/** Text that can't be read as what it should be. The message is for whoever wrote it. */
public final class InvalidInput extends RuntimeException {
  private static final int MAX_QUOTED = 120;

  public InvalidInput(String message) {
    super(message, null, false, false);
  }

  /** Makes someone else's text safe for a message or a log line. */
  public static String quote(String text) {
    String shown = Ascii.truncate(text, MAX_QUOTED, "...");
    return '"' + CharMatcher.javaIsoControl().replaceFrom(shown, '?') + '"';
  }
}
