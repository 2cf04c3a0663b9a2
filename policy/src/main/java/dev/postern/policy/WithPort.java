package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

/** Text split before its {@code :PORT}. */
record WithPort(String rest, int port) {
  /** The port of text that names none. */
  static final int NONE = 0;

  static WithPort split(String text) {
    int colon = text.lastIndexOf(':');
    int endOfIpv6 = Math.max(text.lastIndexOf(']'), text.lastIndexOf('/'));
    if (colon < 0 || colon < endOfIpv6 || (endOfIpv6 < 0 && text.indexOf(':') != colon)) {
      return new WithPort(text, NONE);
    }
    String digits = text.substring(colon + 1).strip();
    int port = digits.matches("[0-9]{1,5}") ? Integer.parseInt(digits) : NONE;
    if (port < 1 || port > 65_535) {
      throw new InvalidInput(quote(text) + " needs a port from 1 to 65535 after its ':'");
    }
    return new WithPort(text.substring(0, colon).strip(), port);
  }

  static String join(Object host, int port) {
    return port == NONE ? host.toString() : host + ":" + port;
  }
}
