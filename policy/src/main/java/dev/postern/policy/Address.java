package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/** An IP address. An IPv4-mapped one is its IPv4 address. */
public record Address(InetAddress ip) implements Host {
  private static final CharMatcher LITERAL = CharMatcher.anyOf("0123456789abcdefABCDEF:.");
  private static final Cidr NAT64 = Cidr.parse("64:ff9b::/96");
  private static final Cidr TRANSLATED = Cidr.parse("::ffff:0:0:0/96");

  public Address {
    ip = fromBytes(ip.getAddress()); // drops a name or scope, and undoes the mapping
  }

  public static Address parse(String text) {
    if (!LITERAL.matchesAllOf(text) || !InetAddresses.isInetAddress(text)) {
      throw new InvalidInput(quote(text) + " is not an IP address");
    }
    return new Address(InetAddresses.forString(text));
  }

  public static Address of(byte[] bytes) {
    return new Address(fromBytes(bytes));
  }

  private static InetAddress fromBytes(byte[] bytes) {
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("an address has 4 or 16 bytes", e);
    }
  }

  /** Where packets to this address end up: the IPv4 address inside it, if it carries one. */
  Address unwrapped() {
    if (!(ip instanceof Inet6Address v6)) {
      return this;
    }
    if (NAT64.contains(this) || TRANSLATED.contains(this)) {
      return of(Arrays.copyOfRange(v6.getAddress(), 12, 16));
    }
    return InetAddresses.hasEmbeddedIPv4ClientAddress(v6)
        ? new Address(InetAddresses.getEmbeddedIPv4ClientAddress(v6))
        : this;
  }

  @Override
  public String toString() {
    return InetAddresses.toUriString(ip);
  }
}
