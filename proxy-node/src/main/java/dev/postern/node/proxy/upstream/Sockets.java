package dev.postern.node.proxy.upstream;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;

/** The ways to end a connection. */
public final class Sockets {

  private Sockets() {}

  /** At once, with a TCP reset, so that the peer can't take it for an orderly end. */
  public static void reset(Channel channel) {
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
      ChannelHandlerContext first = channel.pipeline().firstContext();
      (first == null ? channel : first).close(); // past any handler that would say goodbye first
    }
  }

  /** Resets a connection from outside. Its handlers are told, or they would pass on a clean end. */
  public static void cut(Channel channel) {
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
      channel.pipeline().fireExceptionCaught(new IOException("cut by the proxy"));
      reset(channel);
    }
  }

  public static void closeWhenSent(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    ChannelFuture sent = channel.writeAndFlush(Unpooled.EMPTY_BUFFER);
    // A flush encrypts at once, so close_notify can share a packet with the last bytes.
    (tls == null ? sent : tls.closeOutbound()).addListener(ChannelFutureListener.CLOSE);
  }

  /** Tells the peer that nothing follows what was written, and goes on reading. */
  public static void endOutput(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(_ -> {
          if (tls == null) {
            ((DuplexChannel) channel).shutdownOutput();
          } else {
            tls.closeOutbound();
          }
        });
  }
}
