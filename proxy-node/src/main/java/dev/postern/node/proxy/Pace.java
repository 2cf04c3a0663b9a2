package dev.postern.node.proxy;

import static io.netty.channel.ChannelOption.ALLOW_HALF_CLOSURE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Holding;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Shares an event loop among sandboxes. Once one has used its slice of the loop's turn, what more
 * it sends waits for the next turn. So a flood of handshakes, requests or frames slows only its
 * sender.
 */
final class Pace {
  private static final long SLICE_NANOS = MILLISECONDS.toNanos(10);

  /** Less than this is carried over, so that a quiet turn costs no timer. */
  private static final long CARRIED_NANOS = SLICE_NANOS / 10;

  private final EventLoop loop;
  private final RecvByteBufAllocator reads = Buffers.reads(this::isOver);
  private final Queue<Door> waiting = new ArrayDeque<>();
  private long spent;
  private boolean nextTurnIsDue;

  Pace(EventLoop loop) {
    this.loop = loop;
  }

  /** For a connection from the sandbox, before its first read. */
  void govern(Channel client) {
    client.config().setRecvByteBufAllocator(reads);
    client.pipeline().addFirst(new Door());
  }

  private boolean isOver() {
    return spent > SLICE_NANOS || !waiting.isEmpty();
  }

  private void spendSince(long begun) {
    spent += System.nanoTime() - begun;
    if (spent > CARRIED_NANOS) {
      awaitNextTurn();
    }
  }

  /**
   * A timer fires only after the loop has polled its sockets again. A plain task may run before.
   */
  private void awaitNextTurn() {
    if (!nextTurnIsDue) {
      nextTurnIsDue = true;
      loop.schedule(this::nextTurn, 0, MILLISECONDS);
    }
  }

  private void nextTurn() {
    nextTurnIsDue = false;
    spent = 0;
    while (spent <= SLICE_NANOS && !waiting.isEmpty()) {
      waiting.remove().admitNext();
    }
  }

  /** The head of one connection's pipeline. It owns the reads that wait. */
  private final class Door extends ChannelInboundHandlerAdapter implements Holding {
    private final Queue<Object> held = new ArrayDeque<>(0);
    private @Nullable ChannelHandlerContext context;

    /** While reads wait, the stream's end must not close the connection, or they would be lost. */
    private boolean forcedHalfClosure;

    private boolean inputEnded;

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object bytes) {
      if (!isOver() && held.isEmpty()) {
        long begun = System.nanoTime();
        ctx.fireChannelRead(bytes);
        spendSince(begun);
        return;
      }
      ChannelConfig config = ctx.channel().config().setAutoRead(false);
      if (held.isEmpty()) {
        context = ctx;
        forcedHalfClosure = !config.getOption(ALLOW_HALF_CLOSURE);
        config.setOption(ALLOW_HALF_CLOSURE, true);
        waiting.add(this);
        awaitNextTurn();
      }
      held.add(bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
      if (held.isEmpty()) {
        long begun = System.nanoTime();
        ctx.fireChannelReadComplete();
        spendSince(begun);
      }
    }

    @Override
    public long heldBytes() {
      return Holding.sizeOf(held);
    }

    /** A handler that had paused the connection pauses it again on this read. */
    void admitNext() {
      ChannelHandlerContext ctx = requireNonNull(context);
      ChannelConfig config = ctx.channel().config();
      Object bytes = held.poll();
      if (bytes == null || !ctx.channel().isOpen()) {
        ReferenceCountUtil.release(bytes);
        return;
      }
      boolean last = held.isEmpty();
      if (!last) {
        waiting.add(this);
      } else {
        config.setAutoRead(true);
        if (forcedHalfClosure) {
          config.setOption(ALLOW_HALF_CLOSURE, false);
        }
      }
      long begun = System.nanoTime();
      ctx.fireChannelRead(bytes).fireChannelReadComplete();
      spendSince(begun);
      if (last && inputEnded && ctx.channel().isOpen()) {
        if (config.getOption(ALLOW_HALF_CLOSURE)) {
          ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        } else {
          ctx.close();
        }
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
      if (event instanceof ChannelInputShutdownEvent && !held.isEmpty()) {
        inputEnded = true;
      } else {
        ctx.fireUserEventTriggered(event);
      }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
      held.forEach(ReferenceCountUtil::release);
      held.clear();
    }
  }
}
