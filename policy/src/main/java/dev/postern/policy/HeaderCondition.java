package dev.postern.policy;

import com.google.common.base.Ascii;

/** An entry of {@code match_headers}: the request must have this header with exactly this value. */
public record HeaderCondition(String name, String value) {
  public static HeaderCondition parse(String text) {
    int colon = text.indexOf(':');
    if (colon < 0) {
      throw new InvalidInput("write it as \"name: value\"");
    }
    String name = text.substring(0, colon).strip();
    Token.check(name, "a header name");
    return new HeaderCondition(
        Ascii.toLowerCase(name), HeaderValue.parse(text.substring(colon + 1)).text());
  }

  /** With the header sent twice, the origin might read the other one, so all must agree. */
  boolean holdsFor(Request request) {
    var values = request.headerValues(name);
    return !values.isEmpty() && values.stream().allMatch(value::equals);
  }

  @Override
  public String toString() {
    return name + ": " + value;
  }
}
