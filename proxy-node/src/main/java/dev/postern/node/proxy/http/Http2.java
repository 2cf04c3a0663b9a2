package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Quiet;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2SettingsFrame;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.util.function.Consumer;

/** The settings of both ends of HTTP/2, and the pipeline that they share. */
final class Http2 {
  static final int MAX_STREAMS = 256;

  /** What a stream may have on its way to us: little from a sandbox, which is next door. */
  private static final int SANDBOX_WINDOW = 256 * 1024;

  private static final int ORIGIN_WINDOW = 2 * 1024 * 1024;

  /** Far more than a client that cancels calls needs, and far fewer than a flood. */
  private static final int MAX_RESETS = 5_000;

  private static final int RESET_WINDOW_SECONDS = 10;

  private Http2() {}

  static ChannelHandler onEach(Consumer<Channel> onStream) {
    return new ChannelInitializer<Channel>() {
      @Override
      protected void initChannel(Channel stream) {
        onStream.accept(stream);
      }
    };
  }

  static void serve(Channel channel, Consumer<Channel> onStream) {
    var settings =
        new Http2Settings().maxConcurrentStreams(MAX_STREAMS).connectProtocolEnabled(true);
    install(
        channel,
        Http2FrameCodecBuilder.forServer(),
        settings,
        SANDBOX_WINDOW,
        onEach(onStream),
        _ -> {});
  }

  /** {@code onSettings} is told each time that the origin's settings arrive. */
  static Http2Connection connect(Channel channel, Consumer<Http2Settings> onSettings) {
    var settings = new Http2Settings().pushEnabled(false);
    return install(
        channel,
        Http2FrameCodecBuilder.forClient(),
        settings,
        ORIGIN_WINDOW,
        new Quiet(),
        onSettings);
  }

  private static Http2Connection install(
      Channel channel,
      Http2FrameCodecBuilder builder,
      Http2Settings settings,
      int window,
      ChannelHandler streams,
      Consumer<Http2Settings> onSettings) {
    Http2FrameCodec codec =
        builder
            .initialSettings(settings.initialWindowSize(window).maxHeaderListSize(Heads.MAX_BYTES))
            .decoderEnforceMaxRstFramesPerWindow(MAX_RESETS, RESET_WINDOW_SECONDS)
            .encoderEnforceMaxRstFramesPerWindow(MAX_RESETS, RESET_WINDOW_SECONDS)
            .build();
    channel
        .pipeline()
        .addLast(
            // One write for all the streams that became ready in one turn of the event loop.
            new FlushConsolidationHandler(MAX_STREAMS, true),
            codec,
            new Http2MultiplexHandler(streams),
            new ConnectionFrames(onSettings));
    // So wide that streams that are stalled never hold up one that isn't.
    channel.writeAndFlush(new DefaultHttp2WindowUpdateFrame(2 * MAX_STREAMS * window));
    return codec.connection();
  }

  /** The codec has acted on whatever gets this far, protocol errors included. */
  private static final class ConnectionFrames extends SimpleChannelInboundHandler<Object> {
    private final Consumer<Http2Settings> onSettings;

    ConnectionFrames(Consumer<Http2Settings> onSettings) {
      this.onSettings = onSettings;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, Object frame) {
      if (frame instanceof Http2SettingsFrame settings) {
        onSettings.accept(settings.settings());
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
      Failures.log(cause);
      if (Http2CodecUtil.getEmbeddedHttp2Exception(cause) == null) {
        Sockets.reset(ctx.channel());
      }
    }
  }
}
