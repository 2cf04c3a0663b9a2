package dev.postern.node.proxy.upstream;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Keeps what a socket has sent, and reads no more, until it is known which handlers should get it.
 */
public final class Held extends ChannelInboundHandlerAdapter implements Holding {
  private final Channel channel;
  private final Queue<Object> bytes = new ArrayDeque<>();

  private boolean awaitsOwner;

  private Held(Channel channel) {
    this.channel = channel;
  }

  public static Held on(Channel channel) {
    Held held = new Held(channel);
    channel.config().setAutoRead(false);
    channel.pipeline().addLast(held);
    return held;
  }

  /** Passes all of it to the handlers that were added since. */
  public void release() {
    channel.config().setAutoRead(true);
    channel.pipeline().remove(this);
  }

  /**
   * Holds the stream's end too, and releases it all once the socket's next owner reads. That owner
   * may then allow half closure.
   */
  void releaseOnRead() {
    awaitsOwner = true;
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    channel
        .pipeline()
        .addLast(
            new ChannelOutboundHandlerAdapter() {
              @Override
              public void read(ChannelHandlerContext ctx) {
                ctx.pipeline().remove(this);
                channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
                channel.eventLoop().execute(Held.this::handOver);
              }
            });
  }

  private void handOver() {
    if (channel.pipeline().context(this) == null) {
      return;
    }
    channel.pipeline().remove(this);
    if (!((DuplexChannel) channel).isInputShutdown()) {
      channel.read();
    } else if (channel.isOpen() && !channel.config().getOption(ChannelOption.ALLOW_HALF_CLOSURE)) {
      channel.close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    bytes.add(message);
    if (!awaitsOwner) {
      channel.config().setAutoRead(false);
    }
  }

  @Override
  public long heldBytes() {
    return Holding.sizeOf(bytes);
  }

  /** The stream's end must not overtake its bytes. It is announced again after them. */
  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (!(event instanceof ChannelInputShutdownEvent)) {
      ctx.fireUserEventTriggered(event);
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    while (!bytes.isEmpty()) {
      ctx.fireChannelRead(bytes.remove()); // with no handler left, the pipeline's tail releases it
    }
    ctx.fireChannelReadComplete();
    if (channel.isOpen() && ((DuplexChannel) channel).isInputShutdown()) {
      // From the head, where more bytes may be waiting for their turn.
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    Sockets.reset(channel);
  }
}
