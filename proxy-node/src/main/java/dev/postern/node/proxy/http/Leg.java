package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Failures;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpObject;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * One side of an {@link Exchange}, in any version of HTTP. A message crosses it as a head, body
 * chunks and a {@link LastHttpContent}; an interim (1xx) reply is a head alone. After {@link
 * #upgrade}, the WebSocket's bytes cross as one more body each way.
 */
abstract class Leg extends ChannelInboundHandlerAdapter {
  interface Listener {
    /** Takes ownership of {@code part}. */
    void onPart(HttpObject part);

    /** Nothing more has arrived for now. */
    void onBatchEnd();

    void onWritabilityChanged();

    void onLost(Loss loss);
  }

  enum Loss {
    /** The origin says that it did nothing with the request. */
    UNPROCESSED,
    /** The same, and it asks for it again in HTTP/1.1. */
    WANTS_HTTP_1,
    /** A connection that we had kept ended, perhaps before the request got there. */
    STALE,
    BROKEN
  }

  final Channel channel;
  private @Nullable Listener listener;

  Leg(Channel channel) {
    this.channel = channel;
  }

  /** Takes ownership of {@code part}, and frames it for this leg's version. */
  abstract void write(HttpObject part);

  /** Called once a 101 has crossed. */
  abstract void upgrade();

  /** Keeps the connection if both messages were whole. If ours wasn't, the peer sees an error. */
  abstract void onReleased();

  final void listen(Listener next) {
    listener = next;
  }

  final boolean inUse() {
    return listener != null;
  }

  final void release() {
    listener = null;
    onReleased();
  }

  void flush() {
    channel.flush();
  }

  void setReading(boolean reading) {
    channel.config().setAutoRead(reading);
  }

  /** Takes ownership of {@code part}. */
  final void deliver(HttpObject part) {
    if (listener == null) {
      ReferenceCountUtil.release(part);
    } else {
      listener.onPart(part);
    }
  }

  Loss lossOfConnection() {
    return Loss.BROKEN;
  }

  final void lose(Loss loss) {
    if (listener != null) {
      listener.onLost(loss);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext ctx) {
    if (listener != null) {
      listener.onBatchEnd();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext ctx) {
    if (listener != null) {
      listener.onWritabilityChanged();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    lose(lossOfConnection());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    lose(lossOfConnection());
    channel.close();
  }
}
