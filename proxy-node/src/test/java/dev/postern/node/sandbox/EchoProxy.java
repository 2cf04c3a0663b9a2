package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.node.Proxy;
import dev.postern.proto.RuleSet;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A proxy that sends nothing on. It echoes each datagram, and tells each connection where it was
 * headed and which rules are in force, by their binding id.
 */
public final class EchoProxy implements Proxy {
  /** A binding id that can't be enforced, as when the secrets service is down. */
  public static final String UNRESOLVABLE = "unresolvable";

  private static final EventLoopGroup LOOP =
      new EpollEventLoopGroup(1, new DefaultThreadFactory("echo", true));

  private final List<X509Certificate> roots;
  private final List<Gate> gates = new CopyOnWriteArrayList<>();

  public EchoProxy(List<X509Certificate> roots) {
    this.roots = roots;
  }

  @Override
  public List<X509Certificate> roots() {
    return roots;
  }

  @Override
  public Gate open(UUID sandboxId, Listeners listeners, Path stateDir) {
    var gate = new EchoGate(listeners);
    gates.add(gate);
    return gate;
  }

  /** Closes every listener, as the end of the node's process would. */
  void crash() {
    gates.forEach(Gate::close);
  }

  private static final class EchoGate implements Gate {
    private final List<Channel> channels = new ArrayList<>();
    private volatile String rules = "none";

    EchoGate(Listeners listeners) {
      listeners.tcp().forEach(fd -> serve(new EpollServerSocketChannel(fd)));
      serve(new EpollDatagramChannel(listeners.dns()));
    }

    private void serve(Channel channel) {
      channel.pipeline().addLast(answerer());
      LOOP.register(channel).syncUninterruptibly();
      channels.add(channel);
    }

    private ChannelHandler answerer() {
      return new ChannelInboundHandlerAdapter() {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
          if (message instanceof DatagramPacket packet) {
            var _ = context.writeAndFlush(new DatagramPacket(packet.content(), packet.sender()));
          } else if (message instanceof Channel connection) {
            var _ = LOOP.register(connection);
            var target = (InetSocketAddress) connection.localAddress();
            ByteBuf line =
                Unpooled.copiedBuffer(NetUtil.toSocketAddressString(target) + " " + rules, UTF_8);
            connection.writeAndFlush(line).addListener(ChannelFutureListener.CLOSE);
          }
        }
      };
    }

    @Override
    public Map<String, String> variables(Map<String, String> ofBox, Map<String, String> ofCommand) {
      return ofCommand;
    }

    @Override
    public void enforce(RuleSet next) {
      if (next.getBindingId().equals(UNRESOLVABLE)) {
        throw new IllegalStateException("the secrets service is down");
      }
      rules = next.getBindingId();
    }

    @Override
    public synchronized void enforce(Rotation rotation) {
      rules += "+rotated";
    }

    @Override
    public void close() {
      channels.forEach(channel -> channel.close().syncUninterruptibly());
    }
  }
}
