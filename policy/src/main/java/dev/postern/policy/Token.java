package dev.postern.policy;

import java.util.regex.Pattern;

/** The syntax of methods and header names (RFC 9110, section 5.6.2). */
final class Token {
  private static final Pattern VALID = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]{1,256}");

  private Token() {}

  static void check(String text, String what) {
    if (!VALID.matcher(text).matches()) {
      // Not quoted: a whole "Authorization: Bearer ..." line is an easy thing to paste here.
      throw new InvalidInput(what + " is 1 to 256 letters, digits or '-', with no space or ':'");
    }
  }
}
