package dev.postern.node.proxy.http;

import static com.google.common.base.Preconditions.checkArgument;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.COOKIE;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_ACCEPT;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_KEY;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderValues.CHUNKED;
import static io.netty.handler.codec.http.HttpHeaderValues.WEBSOCKET;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static io.netty.handler.codec.http2.Http2Headers.PseudoHeaderName.PROTOCOL;

import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import java.util.Base64;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The sandbox's end of one HTTP/2 stream. */
final class Http2Server extends Http2Leg {
  private final Session session;

  /** A WebSocket (RFC 8441) goes on as HTTP/1.1's handshake. Its bytes wait until that succeeds. */
  private boolean awaitsUpgrade;

  private Http2Server(Http2Link link, Session session) {
    super(link);
    this.session = session;
  }

  static void serve(Channel channel, Session session) {
    Http2.serve(
        channel,
        session.bodies(),
        new Http2Link.End() {
          @Override
          public Http2Leg accept(Http2Link link) {
            return new Http2Server(link, session);
          }

          @Override
          public void onLimit(Refusal why) {
            session.logRefusal(why);
          }
        });
  }

  @Override
  boolean readHead(Http2Headers head, boolean last) {
    HttpRequest request;
    try {
      request = toRequest(head);
    } catch (IllegalArgumentException e) {
      session.logRefusal(new Refusal(Reason.BAD_REQUEST, "its HTTP/2 head is malformed"));
      throw e;
    }
    boolean noBody = last || awaitsUpgrade;
    if (!noBody && !request.headers().contains(CONTENT_LENGTH)) {
      request.headers().set(TRANSFER_ENCODING, CHUNKED);
    }
    Exchange.start(session, this, request);
    if (noBody) {
      deliver(LastHttpContent.EMPTY_LAST_CONTENT);
    }
    return true;
  }

  private HttpRequest toRequest(Http2Headers head) {
    HttpMethod method = HttpMethod.valueOf(required(head.method()));
    boolean connect = method.equals(HttpMethod.CONNECT);
    awaitsUpgrade = connect && WEBSOCKET.contentEqualsIgnoreCase(head.get(PROTOCOL.value()));
    var request = new DefaultHttpRequest(HTTP_1_1, awaitsUpgrade ? HttpMethod.GET : method, "/");
    HttpHeaders headers = request.headers();
    Http2Fields.copy(head, headers);
    if (!connect || awaitsUpgrade) {
      String path = required(head.path());
      checkArgument(path.startsWith("/") || path.equals("*"));
      // Written as a whole URL, so that it is held against the Host that came with it.
      boolean twoHosts = head.authority() != null && headers.contains(HOST);
      String scheme = required(head.scheme());
      request.setUri(
          twoHosts && !path.equals("*") ? scheme + "://" + head.authority() + path : path);
    }
    if (head.authority() != null && !headers.contains(HOST)) {
      headers.set(HOST, head.authority());
    }
    if (headers.contains(COOKIE)) {
      headers.set(COOKIE, String.join("; ", headers.getAll(COOKIE))); // RFC 9113, section 8.2.3
    }
    if (awaitsUpgrade) {
      checkArgument(!headers.contains(CONTENT_LENGTH));
      byte[] nonce = new byte[16];
      ThreadLocalRandom.current().nextBytes(nonce);
      Heads.askForWebSocket(
          headers.set(SEC_WEBSOCKET_KEY, Base64.getEncoder().encodeToString(nonce)));
      setReading(false);
    }
    return request;
  }

  private static String required(@Nullable CharSequence pseudoHeader) {
    if (pseudoHeader == null) {
      throw new IllegalArgumentException("a pseudo-header is missing");
    }
    return pseudoHeader.toString();
  }

  @Override
  void writeHead(HttpMessage head) {
    HttpResponseStatus status = ((HttpResponse) head).status();
    Http2Headers headers = Http2Fields.of(head.headers());
    if (status.code() == 101) {
      headers.remove(SEC_WEBSOCKET_ACCEPT);
      status = HttpResponseStatus.OK;
    } else if (awaitsUpgrade && status.codeClass() == HttpStatusClass.SUCCESS) {
      status = HttpResponseStatus.BAD_GATEWAY; // here, a success would mean that it switched
    }
    headers.status(status.codeAsText());
    if (status.code() < 200) {
      writeInterim(headers);
    } else {
      postpone(headers);
    }
  }

  @Override
  void setReading(boolean reading) {
    super.setReading(reading && !awaitsUpgrade);
  }

  @Override
  void upgrade() {
    awaitsUpgrade = false;
    setReading(true);
  }

  @Override
  void onReset(long errorCode) {
    onClosed();
  }

  /** What is unread of a request that was given up is not worth passing on. */
  @Override
  void onClosed() {
    if (!isComplete() && inUse()) {
      channel.eventLoop().execute(() -> guard(() -> lose(Loss.BROKEN)));
    }
    super.onClosed();
  }

  @Override
  void onReleased() {
    flush();
    dropTheRest();
    if (!isComplete()) {
      Http2Error error = sent ? Http2Error.NO_ERROR : Http2Error.INTERNAL_ERROR;
      lastWrite.addListener(_ -> reset(error));
    }
  }
}
