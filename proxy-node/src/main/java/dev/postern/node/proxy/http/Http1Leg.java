package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Holding;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpObjectEncoder;

/** What both ends of HTTP/1.1 share: the limits, and the switch to a WebSocket's bare bytes. */
abstract class Http1Leg extends Leg {
  private boolean upgraded;

  Http1Leg(Channel channel) {
    super(channel);
    channel.pipeline().addFirst(new LateFlush());
  }

  static HttpDecoderConfig limits() {
    return new HttpDecoderConfig()
        .setMaxInitialLineLength(Heads.MAX_BYTES)
        .setMaxHeaderSize(Heads.MAX_BYTES)
        .setMaxChunkSize(Integer.MAX_VALUE);
  }

  /** Takes ownership of {@code part}. */
  abstract void readHttp(HttpObject part);

  /** Takes ownership of {@code part}. */
  abstract void writeHttp(HttpObject part);

  final boolean isUpgraded() {
    return upgraded;
  }

  /** Something has happened to the channel, other than bytes or its close. */
  abstract void onEvent(Object event);

  void onInactive() {
    lose(lossOfConnection());
  }

  /** The end of the channel's pipeline. */
  final class Events extends ChannelInboundHandlerAdapter implements Holding {
    @Override
    public long heldBytes() {
      return unreadBytes() + heldByListener();
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
      if (message instanceof ByteBuf bytes) {
        deliver(new DefaultHttpContent(bytes));
      } else {
        readHttp((HttpObject) message);
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
      endBatch();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
      if (isWritable()) {
        announceRoom();
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
      onEvent(event);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
      onInactive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
      Failures.log(cause);
      lose(lossOfConnection());
      channel.close();
    }
  }

  @Override
  final void flush() {
    channel.flush();
  }

  @Override
  final boolean isWritable() {
    return channel.isWritable();
  }

  @Override
  void setReading(boolean reading) {
    channel.config().setAutoRead(reading);
  }

  @Override
  final void write(HttpObject part) {
    if (upgraded) {
      channel.write(((HttpContent) part).content(), channel.voidPromise());
    } else {
      writeHttp(part);
    }
  }

  @Override
  void upgrade() {
    upgraded = true;
    channel.pipeline().remove(HttpObjectEncoder.class);
  }
}
