package dev.postern.policy;

import com.google.common.base.CharMatcher;

/** Text as it comes from a keyboard, a web page or a file. */
public final class Typed {
  /** Also the no-break and zero-width spaces of a paste, and a file's byte order mark. */
  private static final CharMatcher UNSEEN =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\u200b\ufeff"));

  private Typed() {}

  /** Drops what can't be seen from both ends. */
  public static String strip(String text) {
    return UNSEEN.trimFrom(text);
  }
}
