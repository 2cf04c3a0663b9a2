package dev.postern.policy;

import java.util.regex.Pattern;

/** The name of a workspace secret. Letter case counts. */
public record SecretKey(String value) {
  static final String SYNTAX = "[A-Za-z0-9_-]{1,128}";
  private static final Pattern VALID = Pattern.compile(SYNTAX);

  public SecretKey {
    if (!VALID.matcher(value).matches()) {
      // Not quoted: what stands in a key's place by mistake is often the secret.
      throw new InvalidInput("a secret's key is 1 to 128 letters, digits, '_' or '-'");
    }
  }

  public static SecretKey parse(String text) {
    return new SecretKey(Typed.strip(text));
  }

  @Override
  public String toString() {
    return value;
  }
}
