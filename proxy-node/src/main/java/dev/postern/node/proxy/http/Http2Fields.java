package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TRAILER;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import java.util.Map;

/** Header fields, between HTTP/2's form and the one that exchanges work on. */
final class Http2Fields {
  private Http2Fields() {}

  static Http2Headers of(HttpHeaders headers) {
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

  static int length(
      Iterable<? extends Map.Entry<? extends CharSequence, ? extends CharSequence>> headers) {
    int length = 0;
    for (var field : headers) {
      length += field.getKey().length() + field.getValue().length();
    }
    return length;
  }

  /** Throws {@link IllegalArgumentException} for a name or value that HTTP/1.1 can't carry. */
  static void copy(Http2Headers from, HttpHeaders to) {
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
