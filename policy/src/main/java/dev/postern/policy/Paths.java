package dev.postern.policy;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Tells whether every server would read a path as lying where it seems to. */
public final class Paths {
  private static final int MAX_DECODINGS = 4;

  /** A ".." segment, also with the parameters or padding that some servers strip from it. */
  private static final Pattern ESCAPES =
      Pattern.compile("(?:^|/)\\.\\. *(?:$|[/;?#])|[\\\\\\x00-\\x1f\\x7f]");

  private Paths() {}

  /**
   * Servers differ on whether they decode before they resolve dot segments, how often, and whether
   * they merge slashes first. No one resolution speaks for all, so a path is plain only if no
   * amount of decoding gives it a way up.
   */
  static boolean isPlain(String path) {
    if (path.indexOf('#') >= 0) {
      return false;
    }
    String text = path;
    for (int round = 0; round <= MAX_DECODINGS; round++) {
      String decoded = decode(text);
      if (decoded.length() == text.length()) {
        return !ESCAPES.matcher(text).find();
      }
      text = decoded;
    }
    return false;
  }

  /** Decoded as often as any server would. */
  public static String decodeFully(String path) {
    String text = path;
    for (int round = 0; round < MAX_DECODINGS; round++) {
      text = decode(text);
    }
    return text;
  }

  /** Unlike the JDK's decoders, passes over a stray '%', as servers do. */
  public static String decode(String text) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    StringBuilder decoded = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == '%'
          && i + 2 < text.length()
          && HexFormat.isHexDigit(text.charAt(i + 1))
          && HexFormat.isHexDigit(text.charAt(i + 2))) {
        decoded.append((char) HexFormat.fromHexDigits(text, i + 1, i + 3));
        i += 2;
      } else {
        decoded.append(text.charAt(i));
      }
    }
    return decoded.toString();
  }
}
