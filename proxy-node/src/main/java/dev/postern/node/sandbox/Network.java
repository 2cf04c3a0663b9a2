package dev.postern.node.sandbox;

import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Sockets;
import dev.postern.node.sandbox.linux.Sockets.Endpoint;
import dev.postern.node.sandbox.linux.Sockets.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A sandbox's network namespace. Its only interface is loopback, so nothing can leave it but
 * through the sockets that the node opens there. The rules steer; they are not what confines.
 */
record Network(Path namespace) {
  /** The host name's. Without a second address, getaddrinfo takes IPv4 for absent. */
  static final String OWN_ADDRESS = "127.0.1.1";

  private static final boolean IPV6 = Files.exists(Path.of("/proc/sys/net/ipv6"));

  // The listeners keep off loopback addresses, and off any port that a server would want.
  private static final String CAPTURE_IPV4 = Proxy.RESOLVER_ADDRESS;
  private static final String CAPTURE_IPV6 = "100::1"; // RFC 6666: no host has it
  private static final int CAPTURE_PORT = 1;

  private static final String ROUTES =
      """
      link set lo up
      address add %s/32 dev lo
      route add local 0.0.0.0/0 dev lo src 127.0.0.1
      %s
      """
          .formatted(OWN_ADDRESS, IPV6 ? "route add local ::/0 dev lo" : "");

  private static final String RULES =
      """
      table inet postern {
        chain track_only_dns {
          type filter hook output priority raw
          udp dport 53 accept
          udp sport 53 accept
          notrack
        }
        chain answer_all_dns {
          type nat hook output priority -100
          ip daddr != 127.0.0.0/8 udp dport 53 dnat ip to %1$s
        }
        # Dropping on output fails the sender's call at once.
        chain send_only_tcp_and_dns {
          type filter hook output priority filter; policy drop
          meta l4proto tcp accept
          ip daddr 127.0.0.0/8 accept
          ip6 daddr ::1 accept
          ip daddr %1$s udp dport 53 accept
        }
        chain capture_tcp {
          type filter hook prerouting priority mangle
          ip daddr %6$s tcp dport %7$d tproxy ip to %2$s:%4$d accept
          ip daddr 127.0.0.0/8 accept
          ip6 daddr ::1 accept
          meta l4proto tcp tproxy ip to %2$s:%4$d accept
          %5$s meta l4proto tcp tproxy ip6 to [%3$s]:%4$d accept
          # With the node down, a server of the sandbox's must not answer for the internet.
          tcp flags & (syn | ack) == syn reject with tcp reset
        }
      }
      """
          .formatted(
              Proxy.RESOLVER_ADDRESS,
              CAPTURE_IPV4,
              CAPTURE_IPV6,
              CAPTURE_PORT,
              IPV6 ? "" : "#",
              Proxy.METADATA_ADDRESS,
              Proxy.METADATA_PORT);

  /** In this order: with no route yet, the kernel binds any address as a broadcast one. */
  Proxy.Listeners routeAndListen() throws IOException {
    run("setting up routes", ROUTES, "ip", "-batch");
    return listen();
  }

  void steerToListeners() throws IOException {
    run("loading nftables rules (inet, nat, tproxy, reject)", RULES, "nft", "--file");
  }

  /** The caller owns the sockets. */
  Proxy.Listeners listen() throws IOException {
    var endpoints = new ArrayList<Endpoint>();
    endpoints.add(endpoint(Transport.UDP, Proxy.RESOLVER_ADDRESS, 53));
    endpoints.add(endpoint(Transport.TCP, CAPTURE_IPV4, CAPTURE_PORT));
    if (IPV6) {
      endpoints.add(endpoint(Transport.TCP, CAPTURE_IPV6, CAPTURE_PORT));
    }
    List<Integer> fds = Sockets.open(namespace, endpoints).stream().map(Fd::number).toList();
    return new Proxy.Listeners(fds.subList(1, fds.size()), fds.getFirst());
  }

  private static Endpoint endpoint(Transport transport, String address, int port) {
    return new Endpoint(transport, new InetSocketAddress(InetAddress.ofLiteral(address), port));
  }

  private void run(String doing, String script, String program, String option) throws IOException {
    Programs.run(doing, List.of("nsenter", "--net=" + namespace, program, option, "-"), script);
  }
}
