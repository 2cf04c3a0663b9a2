package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;

/** A range of addresses. A single address is the range of all its bits. */
public record Cidr(Address first, int bits) {
  public static Cidr parse(String text) {
    int slash = text.indexOf('/');
    String base = slash < 0 ? text : text.substring(0, slash);
    if (base.startsWith("[") && base.endsWith("]")) {
      base = base.substring(1, base.length() - 1);
    }
    Address address = Address.parse(base);
    if (slash < 0) {
      return of(address);
    }
    Integer bits = Ints.tryParse(text.substring(slash + 1));
    if (bits == null || bits < 0 || bits > width(address)) {
      throw new InvalidInput(quote(text) + " needs a length from 0 to " + width(address));
    }
    Cidr range = around(address, bits);
    if (!range.first.equals(address)) {
      throw new InvalidInput(
          "%s is ambiguous: write \"%s\" for the range, or \"%s\" for the one address"
              .formatted(quote(text), range, address));
    }
    return range;
  }

  static Cidr of(Address address) {
    return new Cidr(address, width(address));
  }

  /** The range of this length that holds the address. */
  static Cidr around(Address address, int bits) {
    byte[] bytes = address.ip().getAddress();
    for (int i = bits / 8; i < bytes.length; i++) {
      bytes[i] = (byte) (i == bits / 8 ? bytes[i] & (0xff00 >> (bits % 8)) : 0);
    }
    return new Cidr(Address.of(bytes), bits);
  }

  public boolean contains(Address address) {
    return around(address, bits).equals(this);
  }

  boolean isOneAddress() {
    return bits == width(first);
  }

  private static int width(Address address) {
    return address.ip().getAddress().length * 8;
  }

  @Override
  public String toString() {
    return isOneAddress() ? first.toString() : InetAddresses.toAddrString(first.ip()) + "/" + bits;
  }
}
