package dev.postern.node.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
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

  @Override
  public final void channelRead(ChannelHandlerContext ctx, Object message) {
    if (message instanceof ByteBuf bytes) {
      deliver(new DefaultHttpContent(bytes));
    } else {
      readHttp((HttpObject) message);
    }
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
