package dev.postern.node.proxy.upstream;

import dev.postern.policy.Address;
import dev.postern.policy.Host;
import dev.postern.policy.HostName;
import dev.postern.policy.Reason;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.resolver.dns.DefaultAuthoritativeDnsServerCache;
import io.netty.resolver.dns.DefaultDnsCache;
import io.netty.resolver.dns.DefaultDnsCnameCache;
import io.netty.resolver.dns.DnsCacheEntry;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsNameResolverChannelStrategy;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** Finds a host's real addresses, on one event loop. */
public final class Resolver {
  static final HostName NODE = new HostName("host.postern.internal");
  private static final List<Address> LOOPBACK =
      List.of(Address.parse("127.0.0.1"), Address.parse("::1"));

  private static final int MAX_TTL_SECONDS = 300;
  private static final int MAX_ADDRESSES = 16;

  private final EventLoop loop;
  private final Optional<HostsFile> hostsFile;
  private final DnsNameResolver dns;

  public Resolver(EventLoop loop, Optional<HostsFile> hostsFile) {
    this.loop = loop;
    this.hostsFile = hostsFile;
    dns =
        new DnsNameResolverBuilder(loop)
            .datagramChannelFactory(EpollDatagramChannel::new)
            .socketChannelFactory(EpollSocketChannel::new)
            .datagramChannelStrategy(DnsNameResolverChannelStrategy.ChannelPerResolution)
            .resolvedAddressTypes(ResolvedAddressTypes.IPV4_PREFERRED)
            .searchDomains(List.of()) // a search would dial another name than the one judged
            .resolveCache(new Cache())
            .cnameCache(new DefaultDnsCnameCache(0, MAX_TTL_SECONDS))
            .authoritativeDnsServerCache(
                new DefaultAuthoritativeDnsServerCache(0, MAX_TTL_SECONDS, null))
            .consolidateCacheSize(1_024)
            .build();
  }

  /** A sandbox picks the names, so it must not pick how long we keep them, or how much of them. */
  private static final class Cache extends DefaultDnsCache {
    Cache() {
      super(0, MAX_TTL_SECONDS, 0);
    }

    @Override
    public DnsCacheEntry cache(
        String host, DnsRecord[] options, InetAddress address, long ttl, EventLoop loop) {
      List<? extends DnsCacheEntry> kept = get(host, options);
      return kept != null && kept.size() >= MAX_ADDRESSES
          ? kept.getLast()
          : super.cache(host, options, address, ttl, loop);
    }
  }

  /** Its addresses, if it takes no look-up to know them. */
  public static List<Address> withoutLookUp(Host host) {
    return switch (host) {
      case Address address -> List.of(address);
      case HostName name -> name.equals(NODE) ? LOOPBACK : List.of();
    };
  }

  Future<List<Address>> resolve(Host host) {
    List<Address> known = withoutLookUp(host);
    if (known.isEmpty() && host instanceof HostName name && hostsFile.isPresent()) {
      known = hostsFile.get().lookUp(name);
    }
    if (!known.isEmpty()) {
      return loop.newSucceededFuture(known);
    }
    Promise<List<Address>> found = loop.newPromise();
    Future<List<InetAddress>> query = dns.resolveAll(host.toString());
    query.addListener(_ -> {
      if (query.isSuccess()) {
        found.setSuccess(query.getNow().stream().map(Address::new).toList());
      } else {
        found.setFailure(new Refused(Reason.DNS_FAILED, "could not resolve " + host));
      }
    });
    return found;
  }
}
