package dev.postern.node.proxy.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.nio.channels.ClosedChannelException;

/** An HTTP/2 connection to an origin, which many exchanges use at once. */
final class Http2Origin implements Http2Link.End {
  private static final int SETTINGS_SECONDS = 10;

  private final Channel channel;
  private final boolean tls;
  private final Http2Link link;
  private final Http2Connection connection;
  private final Promise<Http2Origin> ready;
  private int streams;
  private boolean used;
  private long idleSince = System.nanoTime();

  private Http2Origin(Channel channel, Budget.Share budget, boolean tls) {
    this.channel = channel;
    this.tls = tls;
    ready = channel.eventLoop().newPromise();
    link = Http2.connect(channel, budget, this);
    connection = link.connection();
  }

  /** Ready once the origin has said how many streams it takes. */
  static Future<Http2Origin> on(Channel channel, Budget.Share budget, boolean tls) {
    Promise<Http2Origin> ready = new Http2Origin(channel, budget, tls).ready;
    Future<?> deadline =
        channel.eventLoop().schedule(() -> Sockets.reset(channel), SETTINGS_SECONDS, SECONDS);
    channel.closeFuture().addListener(_ -> ready.tryFailure(new ClosedChannelException()));
    channel.config().setAutoRead(true);
    return ready.addListener(_ -> deadline.cancel(false));
  }

  @Override
  public void onSettings() {
    ready.trySuccess(this);
  }

  @Override
  public Http2Leg accept(Http2Link same) throws Http2Exception {
    throw Http2Exception.connectionError(Http2Error.PROTOCOL_ERROR, "an origin can't open streams");
  }

  boolean tls() {
    return tls;
  }

  boolean hasRoom() {
    return isUsable()
        && connection.local().canOpenStream() // Netty counts a stream until its reset is written.
        && streams < Math.min(Http2.MAX_STREAMS, connection.local().maxActiveStreams());
  }

  /** Whether it may ever take another stream. */
  boolean isUsable() {
    return channel.isActive()
        && !connection.goAwayReceived()
        && connection.local().lastStreamCreated() < Integer.MAX_VALUE / 2;
  }

  long idleNanos() {
    return streams > 0 ? 0 : System.nanoTime() - idleSince;
  }

  void close() {
    channel.close();
  }

  Leg openStream() {
    var leg = new Http2Client(this, link, used);
    used = true;
    streams++;

    return leg;
  }

  void onStreamClosed() {
    streams--;
    idleSince = System.nanoTime();
    if (streams == 0 && !isUsable()) {
      channel.eventLoop().execute(this::close);
    }
  }
}
