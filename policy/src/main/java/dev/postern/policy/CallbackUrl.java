package dev.postern.policy;

import java.net.URL;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a callback is called.
 *
 * @param text as configured, which is the audience of its signature
 * @param target the path and query
 */
public record CallbackUrl(String text, boolean tls, Destination destination, String target) {
  private static final int MAX_LENGTH = 2_048;
  private static final Pattern URL = Pattern.compile("(?i)http(s?)://([^/?#]+)([^#]*)");

  /** An error never quotes the path or query, which may hold a token. */
  public static CallbackUrl parse(String typed) {
    String text = Typed.strip(typed);
    Matcher url = URL.matcher(text);
    if (text.length() > MAX_LENGTH || !url.matches()) {
      throw new InvalidInput(
          "a URL starts with http:// or https://, has no '#', and at most "
              + MAX_LENGTH
              + " characters");
    }
    if (url.group(2).contains("@")) {
      throw new InvalidInput(
          "a URL is stored as it is: put the password in an opaque request header");
    }
    if (!url.group(3).matches("[!-~]*")) {
      throw new InvalidInput("a URL's spaces and other special characters must be percent-encoded");
    }
    boolean tls = !url.group(1).isEmpty();
    Destination destination =
        Destination.parse(url.group(2), tls ? Destination.HTTPS : Destination.HTTP);
    return new CallbackUrl(
        text, tls, destination, (url.group(3).startsWith("/") ? "" : "/") + url.group(3));
  }

  @Override
  public String toString() {
    return text;
  }
}
