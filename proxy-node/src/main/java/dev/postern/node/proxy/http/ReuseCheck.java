package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ByteProcessor;
import java.util.Set;

/**
 * Says whether an HTTP/1.1 connection may be used again after a request's body.
 *
 * <p>A careless origin that answers without reading a body then reads it as the next request. If
 * the sandbox wrote a request's head there, the origin would take our real next request, credential
 * and all, for that one's body. So a body must be small enough to search, and hold no such head.
 */
final class ReuseCheck implements ByteProcessor {
  private static final int MAX_SEARCHED_BYTES = 1 << 20;
  private static final byte[] VERSION = "http/".getBytes(US_ASCII);
  private static final Set<HttpMethod> TAKE_A_BODY =
      Set.of(HttpMethod.POST, HttpMethod.PUT, HttpMethod.PATCH);

  private final HttpMethod method;
  private final long declared;
  private long size;
  private int matched;

  ReuseCheck(HttpRequest request) {
    method = request.method();
    declared = HttpUtil.getContentLength(request, 0L);
  }

  void sending(ByteBuf chunk) {
    size += chunk.readableBytes();
    if (size <= MAX_SEARCHED_BYTES && matched < VERSION.length) {
      chunk.forEachByte(this);
    }
  }

  @Override
  public boolean process(byte next) {
    int lowerCase = next | 0x20;
    if (lowerCase == VERSION[matched]) {
      matched++;
    } else {
      matched = lowerCase == VERSION[0] ? 1 : 0;
    }
    return matched < VERSION.length;
  }

  /**
   * Even a harmless body, left unread, would spoil the next request: so also not where that is
   * likely.
   */
  boolean allowsReuseAfter(HttpResponseStatus status) {
    if (size < declared) {
      return false; // the origin would take the rest from the next request
    }
    return size == 0
        || (size <= MAX_SEARCHED_BYTES
            && matched < VERSION.length
            && TAKE_A_BODY.contains(method)
            && status.codeClass() == HttpStatusClass.SUCCESS);
  }
}
