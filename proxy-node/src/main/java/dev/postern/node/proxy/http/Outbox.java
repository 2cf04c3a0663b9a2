package dev.postern.node.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the many small buffers that HTTP/2 is written in, so that TLS and the socket handle one.
 * It also drops a flush that has nothing to send.
 */
final class Outbox extends ChannelOutboundHandlerAdapter {
  /** A TLS record's worth. */
  private static final int CAPACITY = 16 * 1024;

  private static final int MAX_COPIED_BYTES = CAPACITY / 4;

  private @Nullable ByteBuf gathered;
  private List<ChannelPromise> promises = new ArrayList<>();
  private boolean unflushed;

  @Override
  public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
    ByteBuf bytes = (ByteBuf) message;
    int size = bytes.readableBytes();
    unflushed = true;
    if (size > MAX_COPIED_BYTES) {
      passOn(ctx);
      ctx.write(bytes, promise);
      return;
    }
    while (gathered != null && gathered.writableBytes() < size) {
      passOn(ctx); // whose listeners may write too
    }
    gathered = gathered == null ? ctx.alloc().directBuffer(CAPACITY) : gathered;
    gathered.writeBytes(bytes, bytes.readerIndex(), size);
    bytes.release();
    promises.add(promise);
  }

  @Override
  public void flush(ChannelHandlerContext ctx) {
    if (unflushed) {
      unflushed = false;
      passOn(ctx);
      ctx.flush();
    }
  }

  @Override
  public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
    passOn(ctx);
    ctx.close(promise);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    passOn(ctx); // to a closed channel, which releases it
  }

  private void passOn(ChannelHandlerContext ctx) {
    ByteBuf bytes = gathered;
    List<ChannelPromise> waiting = promises;
    if (bytes == null) {
      return;
    }
    gathered = null;
    promises = new ArrayList<>();
    ctx.write(bytes)
        .addListener(write -> {
          Throwable failure = write.cause();
          for (ChannelPromise promise : waiting) {
            var _ = failure == null ? promise.trySuccess() : promise.tryFailure(failure);
          }
        });
  }
}
