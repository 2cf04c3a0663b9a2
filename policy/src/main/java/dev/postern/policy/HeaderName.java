package dev.postern.policy;

import com.google.common.base.Ascii;
import java.util.Set;

/** The name of a header that a rule may set, in the case that the user wrote. */
public record HeaderName(String value) {
  /** Headers that describe one connection, and are never passed on (RFC 9110, section 7.6.1). */
  public static final Set<String> HOP_BY_HOP =
      Set.of(
          "connection",
          "http2-settings",
          "keep-alive",
          "proxy-authenticate",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "transfer-encoding",
          "upgrade");

  private static final Set<String> ROUTING_AND_FRAMING =
      Set.of("host", "content-length", "expect", "trailer");

  public HeaderName {
    Token.check(value, "a header name");
    String lowerCase = Ascii.toLowerCase(value);
    if (HOP_BY_HOP.contains(lowerCase) || ROUTING_AND_FRAMING.contains(lowerCase)) {
      throw new InvalidInput(
          "the header " + value + " can't be set: it routes or frames the request");
    }
  }

  public static HeaderName parse(String text) {
    return new HeaderName(Typed.strip(text));
  }

  public String lowerCase() {
    return Ascii.toLowerCase(value);
  }

  @Override
  public String toString() {
    return value;
  }
}
