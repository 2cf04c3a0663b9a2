package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.net.InetAddresses;

/** The hosts that one pattern stands for. */
public sealed interface Hosts
    permits Hosts.Named, Hosts.Below, Hosts.AnyName, Hosts.Range, HostRegex, Cloud {
  boolean contains(Host host);

  /** Reads any form but a regex, without its port. */
  static Hosts parse(String text) {
    if (text.equals("*")) {
      return new AnyName();
    }
    if (text.startsWith(".")) {
      throw new InvalidInput(quote(text) + " starts with a dot: write " + quote("*" + text));
    }
    if (text.indexOf('*', text.startsWith("*.") ? 1 : 0) >= 0) {
      throw new InvalidInput(
          quote(text) + ": a '*' can only be the first label, as in *.example.com");
    }
    if (text.startsWith("*.")) {
      return new Below(HostName.parse(text.substring(2)));
    }
    return text.contains("/") || text.contains(":") || InetAddresses.isInetAddress(text)
        ? new Range(Cidr.parse(text))
        : new Named(HostName.parse(text));
  }

  /** {@code example.com} */
  record Named(HostName name) implements Hosts {
    @Override
    public boolean contains(Host host) {
      return name.equals(host);
    }

    @Override
    public String toString() {
      return name.value();
    }
  }

  /** {@code *.example.com}: any depth of subdomain, and never the parent itself. */
  record Below(HostName parent) implements Hosts {
    @Override
    public boolean contains(Host host) {
      return host instanceof HostName name && name.isBelow(parent);
    }

    @Override
    public String toString() {
      return "*." + parent;
    }
  }

  /** {@code *}: any name, and no literal address. */
  record AnyName() implements Hosts {
    @Override
    public boolean contains(Host host) {
      return host instanceof HostName;
    }

    @Override
    public String toString() {
      return "*";
    }
  }

  /** {@code 10.0.0.0/8}, or one address. */
  record Range(Cidr cidr) implements Hosts {
    @Override
    public boolean contains(Host host) {
      return host instanceof Address address && cidr.contains(address);
    }

    @Override
    public String toString() {
      return cidr.toString();
    }
  }
}
