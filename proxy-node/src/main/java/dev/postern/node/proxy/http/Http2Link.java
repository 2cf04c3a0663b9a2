package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Failures;
import dev.postern.node.proxy.upstream.Holding;
import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 connection, at either end. Netty keeps the protocol's state and limits; this hands
 * each stream's frames to its {@link Http2Leg}.
 */
final class Http2Link extends Http2ConnectionHandler implements Holding {
  /** What the two ends do differently. */
  interface End {
    /** The leg for a stream that the peer has opened. */
    Http2Leg accept(Http2Link link) throws Http2Exception;

    default void onSettings() {}

    /** A stream or the connection is being ended for this. */
    default void onLimit(Refusal why) {}
  }

  private static final int MAX_TABLE_BYTES = 4_096;

  private final Channel channel;
  private final Budget.Share budget;
  private final End end;
  private final Http2Connection.PropertyKey legKey = connection().newKey();

  /** Those that have had a frame in this read. */
  private final Queue<Http2Leg> batch = new ArrayDeque<>();

  private final Runnable flush = this::flushNow;
  private boolean flushIsDue;
  private long heldBytes;

  Http2Link(
      Channel channel,
      Budget.Share budget,
      End end,
      Http2ConnectionDecoder decoder,
      Http2ConnectionEncoder encoder,
      Http2Settings settings) {
    super(decoder, encoder, settings, false, false);
    this.channel = channel;
    this.budget = budget;
    this.end = end;
    decoder.frameListener(new Frames());
    connection()
        .addListener(
            new Http2ConnectionAdapter() {
              @Override
              public void onStreamClosed(Http2Stream stream) {
                Http2Leg leg = stream.getProperty(legKey);
                if (leg != null) {
                  leg.onClosed();
                }
              }
            });
  }

  /** What its streams keep for a reader, here or at the peer, that has yet to take it. */
  @Override
  public long heldBytes() {
    long[] all = {heldBytes};
    try {
      connection()
          .forEachActiveStream(stream -> {
            Http2Leg leg = stream.getProperty(legKey);
            all[0] += leg == null ? 0 : leg.heldByListener();
            return true;
          });
    } catch (Http2Exception e) {
      throw new IllegalStateException(e);
    }
    return all[0];
  }

  Budget.Share budget() {
    return budget;
  }

  End end() {
    return end;
  }

  void countHeld(int bytes) {
    heldBytes += bytes;
  }

  Channel channel() {
    return channel;
  }

  ChannelHandlerContext context() {
    return encoder().flowController().channelHandlerContext();
  }

  void attach(Http2Leg leg, Http2Stream stream) {
    stream.setProperty(legKey, leg);
    leg.stream = stream;
  }

  /** Lets the peer send that much more on the stream. */
  void consume(Http2Stream stream, int bytes) {
    try {
      if (decoder().flowController().consumeBytes(stream, bytes)) {
        flushSoon();
      }
    } catch (Http2Exception e) {
      onError(context(), false, e);
    }
  }

  /** One write for all the streams that become ready in this turn of the event loop. */
  void flushSoon() {
    if (!flushIsDue) {
      flushIsDue = true;
      channel.eventLoop().execute(flush);
    }
  }

  void flushNow() {
    flushIsDue = false;
    super.flush(context());
  }

  @Override
  public void flush(ChannelHandlerContext ctx) {
    flushSoon();
  }

  @Override
  public void close(ChannelHandlerContext ctx, ChannelPromise promise) throws Exception {
    flushNow();
    super.close(ctx, promise);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) throws Exception {
    if (event.equals(Session.WIND_DOWN) && !connection().goAwaySent()) {
      gracefulShutdownTimeoutMillis(-1); // It closes with its last stream.
      channel.close();
    }
    super.userEventTriggered(ctx, event);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext ctx) throws Exception {
    endBatch();
    super.channelReadComplete(ctx);
  }

  /**
   * A fault later in a read may close the connection, and what came whole before it still counts.
   */
  @Override
  public void channelInactive(ChannelHandlerContext ctx) throws Exception {
    endBatch();
    super.channelInactive(ctx);
  }

  private void endBatch() {
    for (Http2Leg leg = batch.poll(); leg != null; leg = batch.poll()) {
      leg.inBatch = false;
      leg.guard(leg::catchUp);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    Sockets.reset(channel);
  }

  @Override
  protected void onConnectionError(
      ChannelHandlerContext ctx,
      boolean outbound,
      Throwable cause,
      @Nullable Http2Exception known) {
    Failures.log(cause);
    if (known != null
        && known.error() == Http2Error.ENHANCE_YOUR_CALM
        && !connection().goAwaySent()) {
      end.onLimit(Http2.FLOOD);
    }
    // Netty would tell the peer the cause's message, which may quote a header.
    super.onConnectionError(
        ctx,
        outbound,
        cause,
        known != null ? known : new Http2Exception(Http2Error.INTERNAL_ERROR, ""));
  }

  @Override
  protected void onStreamError(
      ChannelHandlerContext ctx,
      boolean outbound,
      Throwable cause,
      Http2Exception.StreamException error) {
    if (outbound && error.error() == Http2Error.STREAM_CLOSED) {
      return; // Queued data was dropped with its stream, whose leg has heard why.
    }
    Http2Leg leg = legOf(error.streamId());
    if (leg != null) {
      leg.onReset(Http2Error.PROTOCOL_ERROR.code());
    }
    super.onStreamError(ctx, outbound, cause, error);
  }

  private @Nullable Http2Leg legOf(int id) {
    Http2Stream stream = connection().stream(id);
    return stream == null ? null : stream.getProperty(legKey);
  }

  private final class Frames extends Http2FrameAdapter {
    @Override
    public void onHeadersRead(
        ChannelHandlerContext ctx,
        int id,
        Http2Headers headers,
        int parent,
        short weight,
        boolean exclusive,
        int padding,
        boolean last)
        throws Http2Exception {
      Http2Leg leg = reading(id);
      leg.guard(() -> leg.readHeaders(headers, last));
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext ctx, int id, ByteBuf data, int padding, boolean last)
        throws Http2Exception {
      Http2Leg leg = reading(id);
      leg.guard(() -> leg.readData(data, last));
      return padding;
    }

    @Override
    public void onRstStreamRead(ChannelHandlerContext ctx, int id, long errorCode) {
      Http2Leg leg = legOf(id);
      if (leg != null) {
        leg.onReset(errorCode);
      }
    }

    @Override
    public void onSettingsRead(ChannelHandlerContext ctx, Http2Settings settings)
        throws Http2Exception {
      // Netty would keep as large a table of our headers as the peer offers to.
      var headers = encoder().configuration().headersConfiguration();
      if (headers.maxHeaderTableSize() > MAX_TABLE_BYTES) {
        headers.maxHeaderTableSize(MAX_TABLE_BYTES);
      }
      end.onSettings();
    }

    private Http2Leg reading(int id) throws Http2Exception {
      Http2Stream stream = connection().stream(id);
      Http2Leg leg = stream.getProperty(legKey);
      if (leg == null) {
        leg = end.accept(Http2Link.this);
        attach(leg, stream);
      }
      if (!leg.inBatch) {
        leg.inBatch = true;
        batch.add(leg);
      }
      return leg;
    }
  }
}
