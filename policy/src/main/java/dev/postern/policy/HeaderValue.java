package dev.postern.policy;

import com.google.common.base.CharMatcher;

/** Text that can stand in a header without ending it. It may be secret, so it doesn't print. */
public final class HeaderValue {
  public static final int MAX_LENGTH = 16_384;

  private final String text;

  private HeaderValue(String text) {
    this.text = text;
  }

  /** Drops the spaces and line ends around the value. An error never quotes it. */
  public static HeaderValue parse(String text) {
    String value = Typed.strip(text);
    if (value.length() > MAX_LENGTH) {
      throw new InvalidInput("a header value holds at most " + MAX_LENGTH + " characters");
    }
    if (CharMatcher.javaIsoControl().matchesAnyOf(value)) {
      throw new InvalidInput("a header value can't hold a line break or other control character");
    }
    return new HeaderValue(value);
  }

  public String text() {
    return text;
  }

  @Override
  public String toString() {
    return "HeaderValue[redacted]";
  }
}
