package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Sockets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The origin's end of an HTTP/1.1 connection, which serves one exchange after another. */
final class Http1Client extends Http1Leg {
  private final Decoder decoder;
  private final Consumer<Http1Client> onIdle;
  private @Nullable Turn turn;
  private boolean reused;
  private long idleSince;

  private static final class Turn {
    final HttpMethod method;
    final ReuseCheck body;
    HttpResponseStatus status = HttpResponseStatus.CONTINUE;
    boolean requestEnded;
    boolean interim;
    boolean reusable;
    boolean replyEnded;

    Turn(HttpRequest request) {
      method = request.method();
      body = new ReuseCheck(request);
    }
  }

  Http1Client(Channel channel, Budget.Share budget, Consumer<Http1Client> onIdle) {
    super(channel);
    decoder = new Decoder(new HeadMeter(Charge.forOrigin(budget), () -> 0, _ -> breakOff()));
    this.onIdle = onIdle;
    // An origin may refuse an upload and close: its reply must outlive our failed write.
    channel.config().setAutoClose(false).setAutoRead(true);
    channel.pipeline().addLast(decoder, new Encoder(), new Events());
  }

  long idleNanos() {
    return System.nanoTime() - idleSince;
  }

  @Override
  void writeHttp(HttpObject part) {
    if (part instanceof HttpRequest request) {
      turn = new Turn(request);
    } else {
      requireNonNull(turn).body.sending(((HttpContent) part).content());
    }
    requireNonNull(turn).requestEnded = part instanceof LastHttpContent;
    channel.write(part);
  }

  @Override
  void readHttp(HttpObject part) {
    if (turn == null
        || turn.replyEnded
        || part.decoderResult().isFailure()
        || (part instanceof HttpResponse head && !Heads.hasStatusOfThreeDigits(head))) {
      ReferenceCountUtil.release(part);
      breakOff();
      return;
    }
    if (part instanceof HttpResponse reply) {
      turn.interim = Heads.isInterim(reply);
      turn.status = reply.status();
      turn.reusable = HttpUtil.isKeepAlive(reply);
    } else if (turn.interim) {
      return; // the empty end that the decoder gives an interim reply
    } else if (part instanceof LastHttpContent) {
      turn.replyEnded = true;
      turn.reusable &= turn.requestEnded && turn.body.allowsReuseAfter(turn.status);
    }
    deliver(part);
  }

  private void breakOff() {
    turn = null;
    lose(Loss.BROKEN);
    channel.close();
  }

  @Override
  void onReleased() {
    if (turn == null || !turn.replyEnded || !turn.reusable) {
      boolean whole = isUpgraded() || (turn != null && turn.requestEnded && turn.replyEnded);
      turn = null;
      if (whole) {
        Sockets.closeWhenSent(channel);
      } else {
        channel.close();
      }
    }
  }

  /** Goes idle only here, where it is known that nothing followed the reply. */
  @Override
  void endBatch() {
    super.endBatch();
    if (turn != null && !inUse()) {
      turn = null;
      if (decoder.isEmpty() && channel.isActive()) {
        reused = true;
        idleSince = System.nanoTime();
        setReading(true);
        onIdle.accept(this);
      } else {
        channel.close();
      }
    }
  }

  /** An origin may end a reply by ending its TLS, and wait for us to close. */
  @Override
  void onEvent(Object event) {
    if (event instanceof SslCloseCompletionEvent) {
      channel.eventLoop().execute(channel::close);
    }
  }

  @Override
  Loss lossOfConnection() {
    return reused ? Loss.STALE : Loss.BROKEN;
  }

  private final class Decoder extends HttpResponseDecoder {
    private final HeadMeter meter;

    Decoder(HeadMeter meter) {
      super(limits());
      this.meter = meter;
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

    boolean isEmpty() {
      return actualReadableBytes() == 0;
    }

    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage reply) {
      // To Netty, a 101 with no Sec-WebSocket-Accept has a body.
      return Heads.isInterim((HttpResponse) reply)
          || (turn != null && turn.method.equals(HttpMethod.HEAD))
          || super.isContentAlwaysEmpty(reply);
    }
  }

  /** Writes the target byte for byte, where Netty's own would read it as text and recode it. */
  private static final class Encoder extends HttpRequestEncoder {
    @Override
    protected void encodeInitialLine(ByteBuf out, HttpRequest request) {
      ByteBufUtil.copy(request.method().asciiName(), out);
      out.writeByte(' ').writeCharSequence(request.uri(), ISO_8859_1);
      out.writeCharSequence(" HTTP/1.1\r\n", ISO_8859_1);
    }
  }
}
