package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.base.CharMatcher;
import com.google.common.net.PercentEscaper;

/** An entry of {@code match_paths}. It is compared with the path as sent, letter case included. */
public sealed interface PathPattern {
  boolean matches(String path);

  static PathPattern parse(String text) {
    String pattern = Typed.strip(text);
    if (pattern.isEmpty() || pattern.length() > 2_048) {
      throw new InvalidInput("a path has 1 to 2048 characters");
    }
    if (pattern.equals("*") || pattern.equals("**")) {
      return new Subtree("");
    }
    if (pattern.startsWith("*/") || pattern.startsWith("**/")) {
      return new Ending(literal(pattern, pattern.substring(pattern.indexOf('/'))));
    }
    if (!pattern.startsWith("/")) {
      throw new InvalidInput(quote(pattern) + " must start with a slash, as in /repos/*");
    }
    if (pattern.endsWith("/*") || pattern.endsWith("/**")) {
      return new Subtree(literal(pattern, pattern.substring(0, pattern.lastIndexOf('/'))));
    }
    return new Exact(literal(pattern, pattern));
  }

  /** The fixed part of a pattern, escaped as a client would send it. */
  private static String literal(String pattern, String part) {
    if (part.contains("*")) {
      throw new InvalidInput(
          quote(pattern) + ": a '*' can only be last, as in /repos/*, or first, as in */x");
    }
    if (CharMatcher.anyOf("?#").matchesAnyOf(part)) {
      throw new InvalidInput(quote(pattern) + " has a query, which is never matched: leave it out");
    }
    if (!Paths.isPlain(part)) {
      throw new InvalidInput(quote(pattern) + " has a '..', a backslash or a control character");
    }
    try {
      return new PercentEscaper("-._~!$&'()+,;=:@/%[]{}|^\"<>`", false).escape(part);
    } catch (IllegalArgumentException e) {
      throw new InvalidInput(quote(pattern) + " is not valid Unicode");
    }
  }

  /** {@code /user} */
  record Exact(String path) implements PathPattern {
    @Override
    public boolean matches(String sent) {
      return sent.equals(path);
    }

    @Override
    public String toString() {
      return path;
    }
  }

  /** {@code /repos} and anything below it, but not {@code /repository}. */
  record Subtree(String root) implements PathPattern {
    @Override
    public boolean matches(String path) {
      return path.startsWith(root)
          && (path.length() == root.length() || path.charAt(root.length()) == '/');
    }

    @Override
    public String toString() {
      return root + "/*";
    }
  }

  /** Any path with this ending. */
  record Ending(String ending) implements PathPattern {
    @Override
    public boolean matches(String path) {
      return path.endsWith(ending);
    }

    @Override
    public String toString() {
      return "*" + ending;
    }
  }
}
