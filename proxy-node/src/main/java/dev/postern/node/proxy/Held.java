package dev.postern.node.proxy;

import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Keeps what a socket has sent, and reads no more, until it is known which handlers should get it.
 */
final class Held extends ChannelInboundHandlerAdapter {
  private final Channel channel;
  private final Queue<Object> bytes = new ArrayDeque<>();

  private Held(Channel channel) {
    this.channel = channel;
  }

  static Held on(Channel channel) {
    Held held = new Held(channel);
    channel.config().setAutoRead(false);
    channel.pipeline().addLast(held);
    return held;
  }

  /** Passes all of it to the handlers that were added since. */
  void release() {
    channel.config().setAutoRead(true);
    channel.pipeline().remove(this);
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    bytes.add(message);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    while (!bytes.isEmpty()) {
      ctx.fireChannelRead(bytes.remove()); // with no handler left, the pipeline's tail releases it
    }
    ctx.fireChannelReadComplete();
    if (channel.isOpen() && ((DuplexChannel) channel).isInputShutdown()) {
      ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    Sockets.reset(channel);
  }
}
