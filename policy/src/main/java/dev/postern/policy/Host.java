package dev.postern.policy;

import com.google.common.net.InetAddresses;

/** What a sandbox connects to: a name, or a literal address. Prints as it stands in a URL. */
public sealed interface Host permits HostName, Address {
  static Host parse(String text) {
    boolean bracketed = text.startsWith("[") && text.endsWith("]");
    String bare = bracketed ? text.substring(1, text.length() - 1) : text;
    return bracketed || bare.contains(":") || InetAddresses.isInetAddress(bare)
        ? Address.parse(bare)
        : HostName.parse(bare);
  }
}
