package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Opens sockets inside another network namespace. They are non-blocking and close-on-exec. */
public final class Sockets {
  /** A socket to open. It is transparent: its address need not be one of the namespace's. */
  public record Endpoint(Transport transport, InetSocketAddress address) {}

  /** A TCP socket is left listening, a UDP socket bound. */
  public enum Transport {
    TCP,
    UDP
  }

  private static final int CLONE_NEWNET = 0x40000000;
  private static final short AF_INET = 2;
  private static final short AF_INET6 = 10;
  private static final int SOCK_STREAM = 1;
  private static final int SOCK_DGRAM = 2;
  private static final int SOCK_NONBLOCK = 0x800;
  private static final int SOL_IP = 0;
  private static final int SOL_SOCKET = 1;
  private static final int SOL_IPV6 = 41;
  private static final int SO_REUSEADDR = 2;
  private static final int IP_TRANSPARENT = 19;
  private static final int IPV6_TRANSPARENT = 75;
  private static final int BACKLOG = 4096;

  private Sockets() {}

  /** Opens all of them, in order, or none. */
  public static List<Fd> open(Path networkNamespace, List<Endpoint> endpoints) throws IOException {
    var sockets = new ArrayList<Fd>();
    try (Fd namespace = Fd.open(networkNamespace)) {
      Task.run(() -> {
        check(Libc.setns(namespace.number(), CLONE_NEWNET), "entering a network namespace");
        for (Endpoint endpoint : endpoints) {
          open(endpoint, sockets);
        }
      });
      return sockets;
    } catch (IOException e) {
      sockets.forEach(Fd::close);
      throw e;
    }
  }

  private static void open(Endpoint endpoint, List<Fd> sockets) throws IOException {
    boolean v4 = endpoint.address().getAddress() instanceof Inet4Address;
    boolean tcp = endpoint.transport() == Transport.TCP;
    int type = (tcp ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK | Libc.O_CLOEXEC;
    int fd = check(Libc.socket(v4 ? AF_INET : AF_INET6, type, 0), "opening a socket");
    sockets.add(new Fd(fd));
    enable(fd, v4 ? SOL_IP : SOL_IPV6, v4 ? IP_TRANSPARENT : IPV6_TRANSPARENT);
    if (tcp) {
      enable(fd, SOL_SOCKET, SO_REUSEADDR);
    }
    byte[] address = sockaddr(endpoint.address(), v4);
    check(Libc.bind(fd, address, address.length), "binding " + endpoint.address());
    if (tcp) {
      check(Libc.listen(fd, BACKLOG), "listening on " + endpoint.address());
    }
  }

  private static void enable(int fd, int level, int option) throws IOException {
    check(Libc.setsockopt(fd, level, option, new int[] {1}, Integer.BYTES), "setsockopt");
  }

  /** A {@code struct sockaddr_in} or {@code sockaddr_in6}. */
  private static byte[] sockaddr(InetSocketAddress address, boolean v4) {
    byte[] struct = new byte[v4 ? 16 : 28];
    ByteBuffer.wrap(struct)
        .order(ByteOrder.nativeOrder())
        .putShort(v4 ? AF_INET : AF_INET6)
        .order(ByteOrder.BIG_ENDIAN)
        .putShort((short) address.getPort())
        .put(v4 ? 4 : 8, address.getAddress().getAddress());
    return struct;
  }
}
