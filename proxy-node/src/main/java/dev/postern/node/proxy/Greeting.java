package dev.postern.node.proxy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds out whether the server speaks first, on a port that may carry HTTP, TLS or anything else.
 * If the client is silent for a moment we dial, and whichever side speaks first decides. Relaying
 * on silence alone would let a client wait its way past the check of its SNI.
 */
final class Greeting extends ChannelInboundHandlerAdapter {
  private static final int PATIENCE_MILLIS = 100;

  /** How long a client may stay silent once no greeting can come. If it speaks, it is told why. */
  private static final int GRACE_MILLIS = 2_000;

  private final Channel client;
  private final Consumer<Channel> onGreeting;
  private final Promise<Void> cancelled;

  /** {@code onGreeting} adds the handlers that then get the origin's bytes. */
  Greeting(Channel client, Supplier<Future<Channel>> dial, Consumer<Channel> onGreeting) {
    this.client = client;
    this.onGreeting = onGreeting;
    cancelled = client.eventLoop().newPromise();
    Future<?> timer =
        client.eventLoop().schedule(() -> listen(dial.get()), PATIENCE_MILLIS, MILLISECONDS);
    cancelled.addListener(_ -> timer.cancel(false));
    client.closeFuture().addListener(_ -> cancel());
  }

  void cancel() {
    cancelled.trySuccess(null);
  }

  private void listen(Future<Channel> dialled) {
    dialled.addListener(_ -> {
      if (dialled.isSuccess()) {
        Channel origin = dialled.getNow();
        origin.pipeline().addLast(this);
        origin.read();
        cancelled.addListener(_ -> closeIfSilent(origin));
      } else {
        giveUp();
      }
    });
  }

  private void giveUp() {
    Future<?> timer =
        client.eventLoop().schedule(() -> Sockets.reset(client), GRACE_MILLIS, MILLISECONDS);
    cancelled.addListener(_ -> timer.cancel(false));
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    giveUp();
  }

  private void closeIfSilent(Channel origin) {
    if (origin.pipeline().context(this) != null) {
      origin.close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object bytes) {
    onGreeting.accept(ctx.channel());
    ctx.fireChannelRead(bytes).pipeline().remove(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    ctx.close();
  }
}
