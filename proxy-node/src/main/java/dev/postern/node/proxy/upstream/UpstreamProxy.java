package dev.postern.node.proxy.upstream;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.Destinations;
import dev.postern.policy.HostName;
import dev.postern.policy.Hosts;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.handler.proxy.ProxyHandler;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The operator's HTTP proxy, through which everything that leaves the node goes.
 *
 * @param resolves whether it is given host names, and so does the address guard's job for them
 */
public record UpstreamProxy(
    Destination at, Optional<Login> login, Destinations bypass, boolean resolves) {
  record Login(String user, Secret password) {}

  public static UpstreamProxy parse(String url, String noProxy, boolean resolves) {
    Destinations bypass = bypass(noProxy);
    String text = url.strip();
    Matcher parts =
        Pattern.compile("(?i)(?:http://)?(?:([^:/]*)(?::(.*))?@)?([^/@]+)/?").matcher(text);
    try {
      checkArgument(parts.matches() && !text.matches("(?i)(?!http:)\\w+://.*"));
      Optional<Login> login =
          Optional.ofNullable(parts.group(1))
              .map(user ->
                  new Login(decode(user), Secret.of(decode(Objects.toString(parts.group(2), "")))));
      Destination at = Destination.parse(parts.group(3), Destination.HTTP);
      return new UpstreamProxy(at, login, bypass, resolves);
    } catch (IllegalArgumentException | InvalidInput e) {
      throw new InvalidInput(
          "POSTERN_UPSTREAM_PROXY: write it as http://[USER:PASSWORD@]HOST[:PORT]");
    }
  }

  private static String decode(String escaped) {
    return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
  }

  /** As in {@code NO_PROXY}: a name covers its subdomains too, with or without a leading dot. */
  private static Destinations bypass(String list) {
    List<Destinations.Entry> entries = new ArrayList<>();
    for (Destinations.Entry entry :
        Settings.list(
            "POSTERN_UPSTREAM_NO_PROXY",
            list,
            text -> Destinations.Entry.parse(text.replaceFirst("^\\.", "")))) {
      entries.add(entry);
      if (entry.hosts() instanceof Hosts.Named(HostName name)) {
        entries.add(new Destinations.Entry(new Hosts.Below(name), entry.port()));
      }
    }
    return new Destinations(entries);
  }

  /** The proxy's loopback is not the node's, so that never goes through it. */
  boolean carries(Destination destination) {
    boolean local =
        destination.host() instanceof Address address
            ? address.ip().isLoopbackAddress()
            : destination.host().equals(Resolver.NODE);
    return !local && !bypass.covers(destination);
  }

  ProxyHandler handler(Address address) {
    var socket = new InetSocketAddress(address.ip(), at.port());
    return login
        .map(as ->
            new HttpProxyHandler(socket, as.user(), new String(as.password().reveal(), UTF_8)))
        .orElseGet(() -> new HttpProxyHandler(socket));
  }
}
