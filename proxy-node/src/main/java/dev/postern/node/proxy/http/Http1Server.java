package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;
import static io.netty.handler.codec.http.HttpHeaderValues.TRAILERS;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.proxy.upstream.Holding;
import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The sandbox's end of an HTTP/1 connection: one exchange at a time, in the order asked. */
final class Http1Server extends Http1Leg {
  /** How long a client may go on sending after our last reply, or stay half-closed in silence. */
  private static final int LINGER_SECONDS = 30;

  private final Session session;

  /** Pipelined requests. Reading pauses while any wait, so they are at most one read's worth. */
  private final Queue<HttpObject> waiting = new ArrayDeque<>();

  private @Nullable Turn turn;
  private boolean draining;
  private boolean inputEnded;

  /** The current request, as far as framing its reply goes. */
  private static final class Turn {
    final boolean head;
    final boolean http10;
    final boolean wantsTrailers;
    boolean keepAlive;
    boolean awaitsContinue;
    boolean requestEnded;
    boolean replyEnded;
    boolean endsByClose;

    Turn(HttpRequest request) {
      head = request.method().equals(HttpMethod.HEAD);
      http10 = request.protocolVersion().equals(HttpVersion.HTTP_1_0);
      wantsTrailers = request.headers().containsValue(TE, TRAILERS, true);
      keepAlive = HttpUtil.isKeepAlive(request);
      awaitsContinue = HttpUtil.is100ContinueExpected(request);
    }
  }

  private Http1Server(Channel channel, Session session) {
    super(channel);
    this.session = session;
  }

  static void serve(Channel channel, Session session) {
    var server = new Http1Server(channel, session);
    channel
        .pipeline()
        .addLast(server.new Decoder(), new HttpResponseEncoder(), server.new Events());
  }

  /** It does not linger, since what the decoder holds is freed only with the connection. */
  private void refuse(Refusal why) {
    session.logRefusal(why);
    if (turn == null) {
      turn = new Turn(new DefaultHttpRequest(HTTP_1_1, HttpMethod.GET, "/"));
      RefusalReply.write(this, why, HttpMethod.GET);
    }
    discardWaiting();
    lose(Loss.BROKEN);
    channel.flush().close();
  }

  @Override
  void readHttp(HttpObject part) {
    if (!waiting.isEmpty() || !accepts()) {
      waiting.add(part);
      channel.config().setAutoRead(false);
    } else {
      accept(part);
    }
  }

  /** A client that doesn't read its replies gets no more of them. */
  private boolean accepts() {
    return turn == null ? channel.isWritable() : !turn.requestEnded;
  }

  private void accept(HttpObject part) {
    if (part instanceof HttpRequest request) {
      turn = new Turn(request);
      Exchange.start(session, this, request);
      // What the decoder could not read is a whole message, and the last that it gives.
      ReferenceCountUtil.release(request);
    } else if (part.decoderResult().isFailure()) {
      ReferenceCountUtil.release(part);
      lose(Loss.BROKEN);
      channel.close();
    } else {
      Turn current = requireNonNull(turn);
      boolean lingering = !inUse();
      current.awaitsContinue = false;
      current.requestEnded = part instanceof LastHttpContent;
      deliver(part);
      if (lingering && current.requestEnded) {
        Sockets.closeWhenSent(channel);
      }
    }
  }

  @Override
  void writeHttp(HttpObject part) {
    Turn current = requireNonNull(turn);
    if (part instanceof HttpResponse reply) {
      if (Heads.isInterim(reply)) {
        current.awaitsContinue &= reply.status().code() != 100;
        if (!current.http10) {
          channel.write(
              new DefaultFullHttpResponse(
                  HTTP_1_1,
                  reply.status(),
                  Unpooled.EMPTY_BUFFER,
                  reply.headers(),
                  EmptyHttpHeaders.INSTANCE));
        }
        return;
      }
      frame(reply, current);
    }
    current.replyEnded = part instanceof LastHttpContent;
    channel.write(part, channel.voidPromise());
  }

  private static void frame(HttpResponse reply, Turn turn) {
    HttpHeaders headers = reply.setProtocolVersion(HTTP_1_1).headers();
    if (!turn.head && Heads.mayHaveBody(reply)) {
      if (turn.http10) {
        turn.endsByClose = !headers.contains(CONTENT_LENGTH);
      } else if (!headers.contains(CONTENT_LENGTH) || turn.wantsTrailers) {
        HttpUtil.setTransferEncodingChunked(reply, true);
      }
    }
    // With no 100 sent, the client may or may not send its body: the next byte could be either.
    turn.keepAlive &= !turn.endsByClose && !turn.awaitsContinue && !headers.contains(CONNECTION);
    if (!turn.keepAlive) {
      headers.set(CONNECTION, HttpHeaderValues.CLOSE);
    } else if (turn.http10) {
      headers.set(CONNECTION, HttpHeaderValues.KEEP_ALIVE);
    }
  }

  @Override
  void setReading(boolean reading) {
    super.setReading(reading && waiting.isEmpty());
  }

  @Override
  void upgrade() {
    discardWaiting();
    super.upgrade();
    channel.pipeline().remove(HttpRequestDecoder.class);
  }

  @Override
  void onReleased() {
    Turn ended = requireNonNull(turn);
    if (ended.replyEnded && ended.requestEnded && ended.keepAlive) {
      turn = null;
      flush();
      drain();
    } else if (!ended.replyEnded && ended.endsByClose) {
      Sockets.reset(channel);
    } else if (ended.replyEnded && !ended.requestEnded && !inputEnded) {
      // Closing on unread bytes would reset the connection, and could take the reply with it.
      Sockets.endOutput(channel);
      var deadline =
          channel.eventLoop().schedule(() -> Sockets.reset(channel), LINGER_SECONDS, SECONDS);
      channel.closeFuture().addListener(_ -> deadline.cancel(false));
      drain();
    } else {
      Sockets.closeWhenSent(channel);
    }
  }

  private void drain() {
    if (draining) {
      return;
    }
    draining = true;
    boolean any = !waiting.isEmpty();
    setReading(true);
    while (!waiting.isEmpty() && accepts()) {
      HttpObject next = waiting.remove();
      setReading(true);
      accept(next);
    }
    draining = false;
    if (any) {
      channel.pipeline().fireChannelReadComplete();
    }
    closeIfStarved();
  }

  /** Once the client has sent its last byte, only requests that are already whole get replies. */
  private void closeIfStarved() {
    if (inputEnded && waiting.isEmpty() && (turn == null || !turn.requestEnded || isUpgraded())) {
      lose(Loss.BROKEN);
      Sockets.closeWhenSent(channel);
    }
  }

  @Override
  void announceRoom() {
    super.announceRoom();
    if (turn == null) {
      drain();
    }
  }

  @Override
  void onEvent(Object event) {
    if (event instanceof ChannelInputShutdownEvent && !inputEnded) {
      inputEnded = true;
      channel.pipeline().addFirst(new IdleStateHandler(0, LINGER_SECONDS, 0));
      closeIfStarved();
    } else if (event.equals(Session.WIND_DOWN)) {
      if (turn == null) {
        Sockets.closeWhenSent(channel);
      } else {
        turn.keepAlive = false;
      }
    } else if (event instanceof IdleStateEvent) {
      Sockets.reset(channel);
    }
  }

  @Override
  void onInactive() {
    discardWaiting();
    super.onInactive();
  }

  @Override
  long unreadBytes() {
    return Holding.sizeOf(waiting);
  }

  private void discardWaiting() {
    while (!waiting.isEmpty()) {
      ReferenceCountUtil.release(waiting.remove());
    }
  }

  private final class Decoder extends HttpRequestDecoder {
    private final HeadMeter meter =
        new HeadMeter(Charge.forSandbox(session.bodies()), waiting::size, Http1Server.this::refuse);

    Decoder() {
      super(limits());
    }

    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out)
        throws Exception {
      meter.decode(in, out, () -> super.decode(ctx, in, out));
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext ctx) throws Exception {
      meter.close();
      super.handlerRemoved0(ctx);
    }
  }
}
