package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TRAILER;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import dev.postern.node.proxy.upstream.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2GoAwayFrame;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/** One HTTP/2 stream: turns frames into the parts of a message, and back. */
abstract class Http2Leg extends Leg {
  /** Kept until the next part shows whether it ends the stream, as gRPC needs it to. */
  private @Nullable Http2Headers pendingHead;

  private boolean headReceived;
  boolean received;
  boolean sent;
  ChannelFuture lastWrite;

  Http2Leg(Channel stream) {
    super(stream);
    // A peer may end the stream early: what it sent must outlive our failed write.
    stream.config().setAutoClose(false);
    lastWrite = stream.newSucceededFuture();
  }

  /** Returns whether that was the message's own head, and not an interim one. */
  abstract boolean readHead(Http2Headers head, boolean last);

  abstract void writeHead(HttpMessage head);

  abstract void onReset(long errorCode);

  /** Takes ownership of {@code message}. */
  @Override
  public final void channelRead(ChannelHandlerContext ctx, Object message) {
    switch (message) {
      case Http2DataFrame data when headReceived -> {
        received = data.isEndStream();
        deliver(
            received
                ? new DefaultLastHttpContent(data.content())
                : new DefaultHttpContent(data.content()));
      }
      case Http2DataFrame data -> {
        data.release();
        malformed();
      }
      case Http2HeadersFrame frame -> readHeaders(frame);
      default -> ReferenceCountUtil.release(message);
    }
  }

  private void readHeaders(Http2HeadersFrame frame) {
    received = frame.isEndStream();
    try {
      if (!headReceived) {
        headReceived = readHead(frame.headers(), received);
      } else if (received) {
        var last = new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER);
        frame
            .headers()
            .forEach(field -> last.trailingHeaders().add(field.getKey(), field.getValue()));
        deliver(last);
      } else {
        malformed();
      }
    } catch (IllegalArgumentException e) {
      malformed(); // a field that could not be written safely in HTTP/1.1
    }
  }

  /** RFC 9113, section 8.1.1. */
  final void malformed() {
    reset(Http2Error.PROTOCOL_ERROR);
    lose(Loss.BROKEN);
  }

  final void reset(Http2Error error) {
    channel.writeAndFlush(new DefaultHttp2ResetFrame(error));
  }

  @Override
  final void write(HttpObject part) {
    if (part instanceof HttpMessage head) {
      writeHead(head);
      return;
    }
    ByteBuf data = ((HttpContent) part).content();
    boolean last = part instanceof LastHttpContent;
    HttpHeaders trailers =
        part instanceof LastHttpContent end ? end.trailingHeaders() : EmptyHttpHeaders.INSTANCE;
    boolean endsHere = last && trailers.isEmpty();
    if (sent) {
      data.release();
    } else if (!data.isReadable() && (!endsHere || pendingHead != null)) {
      data.release();
      writePendingHead(endsHere);
    } else {
      writePendingHead(false);
      lastWrite = channel.write(new DefaultHttp2DataFrame(data, endsHere));
    }
    if (!sent && !trailers.isEmpty()) {
      writeHeaders(toHttp2(trailers), true);
    }
    sent |= last;
  }

  final void postpone(Http2Headers head) {
    pendingHead = head;
  }

  final void writeHeaders(Http2Headers headers, boolean last) {
    sent = last;
    lastWrite = channel.write(new DefaultHttp2HeadersFrame(headers, last));
  }

  private void writePendingHead(boolean last) {
    Http2Headers head = pendingHead;
    pendingHead = null;
    if (head != null) {
      writeHeaders(head, last);
    }
  }

  @Override
  final void flush() {
    writePendingHead(false);
    super.flush();
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof Http2ResetFrame reset) {
      onReset(reset.errorCode());
    } else if (event instanceof Http2GoAwayFrame goAway) {
      goAway.release(); // only streams that the peer will never see are told of it
      onReset(Http2Error.REFUSED_STREAM.code());
    }
  }

  /** The codec resets a stream itself, with the right code, on an error of its own finding. */
  @Override
  public final void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Http2Exception found = Http2CodecUtil.getEmbeddedHttp2Exception(cause);
    Failures.log(cause);
    reset(found == null ? Http2Error.INTERNAL_ERROR : found.error());
    lose(Loss.BROKEN);
  }

  static Http2Headers toHttp2(HttpHeaders headers) {
    Http2Headers converted = new DefaultHttp2Headers(false, headers.size() + 4);
    for (var fields = headers.iteratorCharSequence(); fields.hasNext(); ) {
      var field = fields.next();
      AsciiString name = AsciiString.of(field.getKey()).toLowerCase();
      if (!name.equals(HOST)
          && !name.equals(CONNECTION)
          && !name.equals(TRANSFER_ENCODING)
          && !name.equals(UPGRADE)) {
        converted.add(name, field.getValue());
      }
    }
    return converted;
  }

  /** Throws {@link IllegalArgumentException} for a name or value that HTTP/1.1 can't carry. */
  static void copyFields(Http2Headers from, HttpHeaders to) {
    for (var field : from) {
      if (!Http2Headers.PseudoHeaderName.hasPseudoHeaderFormat(field.getKey())) {
        to.add(field.getKey(), field.getValue());
      }
    }
    if (to.contains(TRAILER)) {
      to.remove(CONTENT_LENGTH); // in HTTP/1.1, only a body with no length can have trailers
    }
  }
}
