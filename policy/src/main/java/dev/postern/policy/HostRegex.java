package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/** {@code ~regex}: RE2 over the whole host name, so matching takes linear time. */
record HostRegex(Pattern pattern) implements Hosts {
  private static final int MAX_LENGTH = 1_000;
  private static final int MAX_EXPANSION = 200_000;
  private static final Pattern COUNT = Pattern.compile("([)E]?)\\{(?:\\d*,)?(\\d{1,4}),?\\}");

  /**
   * A character above 0x7f, as itself or escaped. No name holds one, and RE2/J never finishes
   * folding the case of some.
   */
  private static final Pattern BEYOND_ASCII =
      Pattern.compile(
          "[^\\x00-\\x7f]|\\\\[2-7][0-7]{2}|\\\\x[89a-fA-F]|\\\\x\\{0*([89a-fA-F]\\w|[1-9a-fA-F]\\w\\w)");

  static HostRegex parse(String regex) {
    if (regex.isEmpty() || regex.length() > MAX_LENGTH) {
      throw new InvalidInput("a regex has 1 to " + MAX_LENGTH + " characters");
    }
    if (BEYOND_ASCII.matcher(regex).find()) {
      throw new InvalidInput(quote("~" + regex) + " is not ASCII: match a name's xn-- form");
    }
    if (expansion(regex) > MAX_EXPANSION) {
      throw new InvalidInput(quote("~" + regex) + " repeats too much: use + or * for a {count}");
    }
    try {
      return new HostRegex(Pattern.compile(regex, Pattern.CASE_INSENSITIVE));
    } catch (PatternSyntaxException e) {
      throw new InvalidInput(quote("~" + regex) + " is not an RE2 regex: " + e.getDescription());
    }
  }

  /**
   * A bound on the compiled size. RE2/J writes counted repeats out in full, with no limit of its
   * own, so nested ones would exhaust the heap before their size could be asked for.
   */
  private static double expansion(String regex) {
    double ofGroups = 1;
    double ofCharacters = regex.length();
    for (Matcher count = COUNT.matcher(regex); count.find(); ) {
      int times = Math.max(1, Integer.parseInt(count.group(2)));
      if (count.group(1).isEmpty()) {
        ofCharacters += times;
      } else {
        ofGroups *= times;
      }
    }
    return ofGroups * ofCharacters;
  }

  @Override
  public boolean contains(Host host) {
    return host instanceof HostName name && pattern.matches(name.value());
  }

  @Override
  public String toString() {
    return "~" + pattern.pattern();
  }
}
