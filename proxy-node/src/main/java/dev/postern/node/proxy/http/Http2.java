package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;

/** The settings and limits of both ends of HTTP/2. */
final class Http2 extends AbstractHttp2ConnectionHandlerBuilder<Http2Link, Http2> {
  static final int MAX_STREAMS = 256;

  /** What a stream may have on its way to us: little from a sandbox, which is next door. */
  private static final int SANDBOX_WINDOW = 256 * 1024;

  private static final int ORIGIN_WINDOW = 2 * 1024 * 1024;

  /** Far more than a client that cancels calls needs, and far fewer than a flood. */
  private static final int MAX_RESETS = 5_000;

  private static final int RESET_WINDOW_SECONDS = 10;

  static final Refusal FLOOD =
      new Refusal(
          Reason.LIMIT_REACHED,
          "an HTTP/2 connection may reset %d streams in %d s, and may not flood other frames"
              .formatted(MAX_RESETS, RESET_WINDOW_SECONDS));

  private final Channel channel;
  private final Budget.Share budget;
  private final Http2Link.End end;

  private Http2(Channel channel, Budget.Share budget, Http2Link.End end) {
    this.channel = channel;
    this.budget = budget;
    this.end = end;
  }

  static void serve(Channel channel, Budget.Share budget, Http2Link.End end) {
    var state = new DefaultHttp2Connection(true);
    state.remote().maxActiveStreams(MAX_STREAMS); // also for a client that never acknowledges it
    var settings =
        new Http2Settings().maxConcurrentStreams(MAX_STREAMS).connectProtocolEnabled(true);
    new Http2(channel, budget, end).install(state, settings, SANDBOX_WINDOW);
  }

  static Http2Link connect(Channel channel, Budget.Share budget, Http2Link.End end) {
    return new Http2(channel, budget, end)
        .install(
            new DefaultHttp2Connection(false),
            new Http2Settings().pushEnabled(false),
            ORIGIN_WINDOW);
  }

  private Http2Link install(Http2Connection state, Http2Settings settings, int window) {
    // Streams take turns. RFC 9113 has dropped the tree of priorities that Netty keeps by default.
    var turns = new UniformStreamByteDistributor(state);
    turns.minAllocationChunk(Http2CodecUtil.DEFAULT_MAX_FRAME_SIZE);
    state.remote().flowController(new DefaultHttp2RemoteFlowController(state, turns));
    Http2Link link =
        connection(state)
            .initialSettings(settings.initialWindowSize(window).maxHeaderListSize(Heads.MAX_BYTES))
            .decoderEnforceMaxRstFramesPerWindow(MAX_RESETS, RESET_WINDOW_SECONDS)
            .encoderEnforceMaxRstFramesPerWindow(MAX_RESETS, RESET_WINDOW_SECONDS)
            .gracefulShutdownTimeoutMillis(0)
            .build();
    channel.pipeline().addLast(new Outbox(Charge.forSandbox(budget), end::onLimit), link);
    try {
      // So wide that streams that are stalled never hold up one that isn't.
      state
          .local()
          .flowController()
          .incrementWindowSize(state.connectionStream(), 2 * MAX_STREAMS * window);
    } catch (Http2Exception e) {
      throw new IllegalStateException(e);
    }
    link.flushSoon();
    return link;
  }

  @Override
  protected Http2Link build(
      Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
    return new Http2Link(channel, budget, end, decoder, encoder, settings);
  }
}
