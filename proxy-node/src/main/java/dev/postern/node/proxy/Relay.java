package dev.postern.node.proxy;

import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.util.function.IntConsumer;

/** Copies one direction of a connection byte for byte, no faster than the other end takes it. */
final class Relay extends ChannelInboundHandlerAdapter {
  private final DuplexChannel from;
  private final DuplexChannel to;
  private final IntConsumer count;

  private Relay(Channel from, Channel to, IntConsumer count) {
    this.count = count;
    this.from = (DuplexChannel) from;
    this.to = (DuplexChannel) to;
  }

  static void between(Channel client, Channel origin, Event event) {
    client.pipeline().addLast(new Relay(client, origin, event::countSent));
    origin.pipeline().addLast(new Relay(origin, client, event::countReceived));
    origin.config().setAutoRead(true);
    // After the line above, whose first read has Held take this option back.
    origin.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    if (!origin.isActive()) {
      Sockets.reset(client);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object bytes) {
    count.accept(((ByteBuf) bytes).readableBytes());
    to.write(bytes, to.voidPromise());
    if (!to.isWritable()) {
      // Most often the socket takes all, and a pause would cost two system calls.
      from.config().setAutoRead(to.flush().isWritable());
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext ctx) {
    to.flush();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext ctx) {
    if (from.isWritable()) {
      to.config().setAutoRead(true);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      to.writeAndFlush(Unpooled.EMPTY_BUFFER)
          .addListener(_ -> to.shutdownOutput().addListener(_ -> closeIfFinished()));
    }
  }

  private void closeIfFinished() {
    if (from.isOutputShutdown()) {
      from.close();
      to.close();
    }
  }

  /** The connection was cut: pass on what it had sent, and then the cut. */
  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    if (to.isOutputShutdown()) {
      to.close();
    } else {
      Sockets.closeWhenSent(to);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    to.flush();
    Sockets.reset(to);
    Sockets.reset(from);
  }
}
