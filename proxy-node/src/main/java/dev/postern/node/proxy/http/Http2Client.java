package dev.postern.node.proxy.http;

import static com.google.common.base.Preconditions.checkArgument;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;

/** The origin's end of one HTTP/2 stream. */
final class Http2Client extends Http2Leg {
  private final boolean tls;
  private Loss loss;

  Http2Client(Channel stream, boolean tls, boolean reused) {
    super(stream);
    this.tls = tls;
    loss = reused ? Loss.STALE : Loss.BROKEN;
  }

  @Override
  void writeHead(HttpMessage head) {
    HttpRequest request = (HttpRequest) head;
    Http2Headers headers =
        toHttp2(request.headers())
            .method(request.method().asciiName())
            .scheme((tls ? HttpScheme.HTTPS : HttpScheme.HTTP).name())
            .authority(request.headers().get(HOST))
            .path(request.uri());
    writeHeaders(headers, !Heads.hasBody(request));
    lastWrite.addListener(write -> {
      Http2Exception refused = Http2CodecUtil.getEmbeddedHttp2Exception(write.cause());
      if (refused != null) {
        onReset(refused.error().code());
      }
    });
  }

  @Override
  boolean readHead(Http2Headers head, boolean last) {
    checkArgument(head.status() != null && head.status().length() == 3);
    var reply = new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.parseLine(head.status()));
    copyFields(head, reply.headers());
    deliver(reply);
    if (last && !Heads.isInterim(reply)) {
      deliver(LastHttpContent.EMPTY_LAST_CONTENT);
    }
    return !Heads.isInterim(reply);
  }

  /** The stream closes next, once what came before the reset has been read. */
  @Override
  void onReset(long errorCode) {
    if (errorCode == Http2Error.REFUSED_STREAM.code()) {
      loss = Loss.UNPROCESSED;
    } else {
      loss = errorCode == Http2Error.HTTP_1_1_REQUIRED.code() ? Loss.WANTS_HTTP_1 : Loss.BROKEN;
    }
  }

  @Override
  Loss lossOfConnection() {
    return loss;
  }

  @Override
  void upgrade() {
    throw new IllegalStateException("WebSockets reach origins over HTTP/1.1");
  }

  @Override
  void onReleased() {
    if (sent && received) {
      flush();
    } else {
      channel.close(); // cancels the stream
    }
  }
}
