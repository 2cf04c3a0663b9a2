package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the many small buffers that HTTP/2 is written in, so that TLS and the socket handle one.
 * It also drops a flush that has nothing to send.
 */
final class Outbox extends ChannelOutboundHandlerAdapter {
  /** A TLS record's worth. */
  private static final int CAPACITY = 16 * 1024;

  private static final int MAX_COPIED_BYTES = CAPACITY / 4;

  /**
   * Past these, the writes that a peer leaves unread count: each keeps a promise, and its stream.
   */
  private static final int FREE_WRITES = 256;

  private static final int WRITE_BYTES = 512;

  private final Charge charge;
  private final Consumer<Refusal> onRefusal;
  private int unfinished;
  private @Nullable ByteBuf gathered;
  private List<ChannelPromise> promises = new ArrayList<>();
  private boolean unflushed;

  Outbox(Charge charge, Consumer<Refusal> onRefusal) {
    this.charge = charge;
    this.onRefusal = onRefusal;
  }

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
      if (ctx.channel().isActive()) {
        charge
            .set((long) WRITE_BYTES * Math.max(0, unfinished - FREE_WRITES))
            .ifPresent(onRefusal.andThen(_ -> Sockets.reset(ctx.channel())));
      }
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
    unfinished += waiting.size();
    ctx.write(bytes)
        .addListener(write -> {
          unfinished -= waiting.size();
          if (unfinished <= FREE_WRITES) {
            charge.set(0);
          }
          Throwable failure = write.cause();
          for (ChannelPromise promise : waiting) {
            var _ = failure == null ? promise.trySuccess() : promise.tryFailure(failure);
          }
        });
  }
}
