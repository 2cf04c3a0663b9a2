package dev.postern.node.proxy.http;

import static com.google.common.base.Preconditions.checkArgument;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;

/** The origin's end of one HTTP/2 stream. */
final class Http2Client extends Http2Leg {
  private final Http2Origin origin;
  private Loss loss;
  private boolean wantsBody;

  Http2Client(Http2Origin origin, Http2Link link, boolean reused) {
    super(link);
    this.origin = origin;
    loss = reused ? Loss.STALE : Loss.BROKEN;
  }

  @Override
  void writeHead(HttpMessage head) {
    HttpRequest request = (HttpRequest) head;
    wantsBody = !request.method().equals(HttpMethod.HEAD);
    Http2Headers headers =
        Http2Fields.of(request.headers())
            .method(request.method().asciiName())
            .scheme((origin.tls() ? HttpScheme.HTTPS : HttpScheme.HTTP).name())
            .authority(request.headers().get(HOST))
            .path(request.uri());
    try {
      var local = link.connection().local();
      link.attach(this, local.createStream(local.incrementAndGetNextStreamId(), false));
      writeHeaders(headers, !Heads.hasBody(request));
    } catch (Http2Exception e) {
      onReset(e.error().code());
    }
  }

  @Override
  boolean readHead(Http2Headers head, boolean last) {
    checkArgument(head.status() != null && head.status().length() == 3);
    var reply = new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.parseLine(head.status()));
    checkArgument(Heads.hasStatusOfThreeDigits(reply));
    Http2Fields.copy(head, reply.headers());
    checkArgument(!(last && Heads.isInterim(reply))); // RFC 9113, section 8.1
    // Netty allows that, in case the request was a HEAD.
    checkArgument(
        !(last
            && wantsBody
            && Heads.mayHaveBody(reply)
            && HttpUtil.getContentLength(reply, 0L) > 0));
    if (isReading() || !Heads.isInterim(reply)) { // No window bounds interim replies.
      deliver(reply);
    }
    if (last) {
      deliver(LastHttpContent.EMPTY_LAST_CONTENT);
    }
    return !Heads.isInterim(reply);
  }

  @Override
  void onReset(long errorCode) {
    if (errorCode == Http2Error.REFUSED_STREAM.code()) {
      loss = Loss.UNPROCESSED;
    } else {
      loss = errorCode == Http2Error.HTTP_1_1_REQUIRED.code() ? Loss.WANTS_HTTP_1 : Loss.BROKEN;
    }
    onClosed();
  }

  @Override
  void onClosed() {
    if (!isClosed()) {
      origin.onStreamClosed();
    }
    super.onClosed();
  }

  @Override
  Loss lossOfConnection() {
    Http2Connection state = link.connection();
    boolean turnedAway =
        stream != null
            && state.goAwayReceived()
            && stream.id() > state.local().lastStreamKnownByPeer();
    return turnedAway ? Loss.UNPROCESSED : loss;
  }

  @Override
  void upgrade() {
    throw new IllegalStateException("WebSockets reach origins over HTTP/1.1");
  }

  @Override
  void onReleased() {
    if (isComplete()) {
      flush();
    } else {
      reset(Http2Error.CANCEL);
    }
    dropTheRest();
  }
}
