package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.net.IDN;
import java.util.regex.Pattern;

/** A DNS name in the one form that names are compared in: lower case, punycode, no final dot. */
public record HostName(String value) implements Host {
  private static final int MAX_LENGTH = 253;

  /** A last label that is a number makes an address of a name, to some parsers. */
  private static final Pattern CANONICAL =
      Pattern.compile("(?:[a-z0-9_-]{1,63}\\.)*(?!(?:[0-9]+|0x[0-9a-f]*)$)[a-z0-9_-]{1,63}");

  /** Sharp s, final sigma and the joiners: IDNA 2003 and 2008 give different hosts for them. */
  private static final CharMatcher AMBIGUOUS = CharMatcher.anyOf("\u00df\u1e9e\u03c2\u200c\u200d");

  public HostName {
    if (value.length() > MAX_LENGTH || !CANONICAL.matcher(value).matches()) {
      throw new InvalidInput(quote(value) + " is not a host name");
    }
  }

  public static HostName parse(String text) {
    String name = text.strip();
    name = Ascii.toLowerCase(CharMatcher.ascii().matchesAllOf(name) ? name : punycode(name));
    return new HostName(name.endsWith(".") ? name.substring(0, name.length() - 1) : name);
  }

  private static String punycode(String name) {
    if (AMBIGUOUS.matchesAnyOf(name)) {
      throw new InvalidInput(quote(name) + " has two ASCII forms: write the one you mean (xn--)");
    }
    try {
      return IDN.toASCII(name);
    } catch (RuntimeException e) { // For a long label, the JDK throws no subclass of it.
      throw new InvalidInput(quote(name) + " is not a host name");
    }
  }

  boolean isBelow(HostName parent) {
    int dot = value.length() - parent.value.length() - 1;
    return dot > 0 && value.charAt(dot) == '.' && value.endsWith(parent.value);
  }

  @Override
  public String toString() {
    return value;
  }
}
