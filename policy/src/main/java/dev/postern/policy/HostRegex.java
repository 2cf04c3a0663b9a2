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

  static HostRegex parse(String regex) {
    if (regex.isEmpty() || regex.length() > MAX_LENGTH) {
      throw new InvalidInput("a regex has 1 to " + MAX_LENGTH + " characters");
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
