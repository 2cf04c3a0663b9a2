package dev.postern.node.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On real sockets, whose every read takes its sandbox a whole slice. */
@Timeout(60)
class PaceTest {
  private final EpollEventLoopGroup loops = new EpollEventLoopGroup(1);
  private final BlockingQueue<String> received = new LinkedBlockingQueue<>();
  private final List<Socket> clients = new ArrayList<>();

  @AfterEach
  void close() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
    loops.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bytesThatWaitKeepTheirOrderAndComeBeforeTheEnd(boolean halfClosure) throws Exception {
    int port = sandbox(halfClosure);
    String text = IntStream.range(0, 4_000).mapToObj(Integer::toString).collect(joining(" "));
    for (int count = 0; count < 5; count++) {
      send(port, text);
    }

    for (int count = 0; count < 5; count++) {
      assertThat(received.take()).isEqualTo(text);
    }
  }

  @Test
  void aNeighbourIsServedLongBeforeAFloodIsThrough() throws Exception {
    int flooder = sandbox(true);
    int neighbour = sandbox(true);
    var connected = new CountDownLatch(1);
    loops.execute(() -> Uninterruptibles.awaitUninterruptibly(connected));
    for (int count = 0; count < 100; count++) {
      send(flooder, "flood");
    }
    connected.countDown();
    received.take();

    send(neighbour, "neighbour");

    int before = 0;
    while (received.take().equals("flood")) {
      before++;
    }
    assertThat(before).isLessThan(15);
  }

  private void send(int port, String text) throws IOException {
    var client = new Socket(InetAddress.getLoopbackAddress(), port);
    clients.add(client);
    client.getOutputStream().write(text.getBytes(UTF_8));
    client.shutdownOutput();
  }

  /** Returns its port. */
  private int sandbox(boolean halfClosure) {
    var pace = new Pace(loops.next());
    Channel listener =
        new ServerBootstrap()
            .group(loops)
            .channel(EpollServerSocketChannel.class)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, halfClosure)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel client) {
                    pace.govern(client);
                    client.pipeline().addLast(new SlowReader());
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel();
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  private final class SlowReader extends SimpleChannelInboundHandler<ByteBuf> {
    private final StringBuilder text = new StringBuilder();

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, ByteBuf bytes) {
      text.append(bytes.toString(UTF_8));
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(11));
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
      if (event instanceof ChannelInputShutdownEvent) {
        ctx.close();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
      received.add(text.toString());
    }
  }
}
