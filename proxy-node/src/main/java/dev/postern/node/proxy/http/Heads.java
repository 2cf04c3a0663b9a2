package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;
import static io.netty.handler.codec.http.HttpHeaderValues.CHUNKED;
import static io.netty.handler.codec.http.HttpHeaderValues.WEBSOCKET;

import com.google.common.base.Splitter;
import dev.postern.policy.HeaderName;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import java.util.List;

/** What is true of a message's head in every version of HTTP. */
public final class Heads {
  /** The limit on a request line, and on all of a message's headers. */
  public static final int MAX_BYTES = 128 * 1024;

  /**
   * How many fields a {@code Connection} header can have dropped. Each is a search of the others.
   */
  private static final int MAX_NAMED = 64;

  private static final List<AsciiString> HOP_BY_HOP =
      HeaderName.HOP_BY_HOP.stream().map(AsciiString::cached).toList();
  private static final Splitter TOKENS = Splitter.on(',').trimResults().omitEmptyStrings();

  private Heads() {}

  /** Netty takes any number for one. */
  static boolean hasStatusOfThreeDigits(HttpResponse reply) {
    return reply.status().code() >= 100 && reply.status().code() <= 999;
  }

  static boolean isInterim(HttpResponse reply) {
    return reply.status().code() < 200;
  }

  static boolean mayHaveBody(HttpResponse reply) {
    return reply.status().code() != 204 && reply.status().code() != 304;
  }

  public static boolean hasBody(HttpRequest request) {
    return request.headers().contains(TRANSFER_ENCODING)
        || HttpUtil.getContentLength(request, 0L) > 0;
  }

  /** With any other transfer coding, two readers could disagree on where the message ends. */
  static boolean isFramedPlainly(HttpMessage message) {
    HttpHeaders headers = message.headers();
    if (!headers.contains(TRANSFER_ENCODING)) {
      return true;
    }
    List<String> codings = headers.getAll(TRANSFER_ENCODING);
    return codings.size() == 1
        && CHUNKED.contentEqualsIgnoreCase(codings.getFirst())
        && !headers.contains(CONTENT_LENGTH)
        && !message.protocolVersion().equals(HttpVersion.HTTP_1_0);
  }

  static boolean isWebSocket(HttpMessage message) {
    return message.headers().containsValue(UPGRADE, WEBSOCKET, true);
  }

  static void askForWebSocket(HttpHeaders headers) {
    headers.set(CONNECTION, "Upgrade").set(UPGRADE, WEBSOCKET);
  }

  /** A {@code Connection} header can name others to drop, but not those that route or frame. */
  static void removeHopByHop(HttpHeaders headers) {
    int left = MAX_NAMED;
    for (var values = headers.valueCharSequenceIterator(CONNECTION); values.hasNext(); ) {
      for (String name : TOKENS.split(values.next())) {
        if (left-- > 0
            && !HOST.contentEqualsIgnoreCase(name)
            && !CONTENT_LENGTH.contentEqualsIgnoreCase(name)
            && !CONNECTION.contentEqualsIgnoreCase(name)) {
          headers.remove(name);
        }
      }
    }
    HOP_BY_HOP.forEach(headers::remove);
  }
}
