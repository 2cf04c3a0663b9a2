package dev.postern.node.proxy.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;

/**
 * Puts a socket's write off to the end of the event loop's turn. Writes that follow each other wake
 * their readers once, and not once for each, which is the larger part of their cost. A full channel
 * is flushed at once.
 */
final class LateFlush extends ChannelOutboundHandlerAdapter {
  private boolean due;

  @Override
  public void flush(ChannelHandlerContext ctx) {
    if (!ctx.channel().isWritable()) {
      ctx.flush();
    } else if (!due) {
      due = true;
      ctx.executor()
          .execute(() -> {
            due = false;
            ctx.flush();
          });
    }
  }

  @Override
  public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
    ctx.flush().close(promise);
  }
}
