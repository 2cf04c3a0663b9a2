package dev.postern.policy;

import com.google.common.base.Ascii;

/** An entry of {@code match_methods}, in upper case. */
public record Method(String value) {
  public static Method parse(String text) {
    String method = Ascii.toUpperCase(Typed.strip(text));
    Token.check(method, "a method");
    if (method.equals("*")) {
      throw new InvalidInput("leave match_methods out to match every method");
    }
    return new Method(method);
  }

  @Override
  public String toString() {
    return value;
  }
}
