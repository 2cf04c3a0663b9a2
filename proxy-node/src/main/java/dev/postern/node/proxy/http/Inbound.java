package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderValues.CHUNKED;
import static io.netty.handler.codec.http.HttpHeaderValues.TRAILERS;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.policy.Reason;
import dev.postern.policy.Request;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A sandbox's request head, checked so that the origin will read it as policy does. */
record Inbound(HttpRequest head, boolean tls, String authority, String target) implements Request {
  private static final Pattern ABSOLUTE =
      Pattern.compile("(?i)https?://([^/?#]*)(.*)", Pattern.DOTALL);
  private static final Set<HttpMethod> IDEMPOTENT =
      Set.of(
          HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS, HttpMethod.PUT, HttpMethod.DELETE);

  /** Throws {@link Refused}. */
  static Inbound read(HttpRequest head, Destination destination, boolean tls) {
    if (head.decoderResult().cause() instanceof TooLongFrameException) {
      throw new Refused(
          Reason.HEAD_TOO_LARGE,
          "a request's line and its headers may each have " + Heads.MAX_BYTES + " bytes");
    }
    if (!head.decoderResult().isSuccess()) {
      throw notHttp(destination);
    }
    require(Heads.isFramedPlainly(head), "the only Transfer-Encoding that we accept is chunked");
    List<String> hosts = head.headers().getAll(HOST);
    boolean mayLackHost = head.protocolVersion().equals(HttpVersion.HTTP_1_0);
    require(
        hosts.size() == 1 || (hosts.isEmpty() && mayLackHost), "a request needs exactly one Host");
    String authority = hosts.isEmpty() ? destination.authority(tls) : hosts.getFirst();

    String target = head.uri();
    for (int i = 0; i < target.length(); i++) {
      require(
          target.charAt(i) > ' ' && target.charAt(i) != 0x7f,
          "the path has a space or a control character");
    }
    if (!target.startsWith("/")
        && !target.equals("*")
        && !head.method().equals(HttpMethod.CONNECT)) {
      Matcher url = ABSOLUTE.matcher(target);
      require(url.matches(), "the path must start with a slash");
      if (!hosts.isEmpty() && !url.group(1).equalsIgnoreCase(authority)) {
        throw new Refused(Reason.WRONG_HOST, "the request's URL and its Host name different hosts");
      }
      authority = url.group(1);
      target = url.group(2).startsWith("/") ? url.group(2) : "/" + url.group(2);
    }
    return new Inbound(head, tls, authority, target);
  }

  static Refused notHttp(Destination destination) {
    return new Refused(
        Reason.BAD_REQUEST,
        "this is not valid HTTP; for another protocol, put \""
            + destination
            + "\" in the allow_list");
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new Refused(Reason.BAD_REQUEST, otherwise);
    }
  }

  @Override
  public String method() {
    return head.method().name();
  }

  @Override
  public String path() {
    int query = target.indexOf('?');
    return query < 0 ? target : target.substring(0, query);
  }

  /** Only what the origin will see counts, and a {@code Connection} header can have any dropped. */
  @Override
  public List<String> headerValues(String name) {
    HttpHeaders passedOn = head.headers().copy();
    Heads.removeHopByHop(passedOn);
    return passedOn.getAll(name);
  }

  boolean isWebSocket() {
    return Heads.isWebSocket(head) && head.method().equals(HttpMethod.GET) && !Heads.hasBody(head);
  }

  /** 0 if it gives none. */
  long declaredLength() {
    return HttpUtil.getContentLength(head, 0L);
  }

  boolean isIdempotent() {
    return IDEMPOTENT.contains(head.method());
  }

  /** The head that goes upstream. This one stays as sent, so that it can be judged again. */
  HttpRequest outbound(Decision.Forward<?> forward) {
    HttpHeaders sent = head.headers();
    HttpHeaders headers = sent.copy();
    Heads.removeHopByHop(headers);
    if (forward.tls() != tls) {
      headers.set(HOST, forward.upstream().destination().authority(forward.tls()));
    } else if (!headers.contains(HOST)) {
      headers.set(HOST, authority);
    }
    if (sent.contains(TRANSFER_ENCODING)) {
      headers.set(TRANSFER_ENCODING, CHUNKED);
    }
    if (sent.containsValue(TE, TRAILERS, true)) {
      headers.set(TE, TRAILERS);
    }
    if (isWebSocket()) {
      Heads.askForWebSocket(headers);
    }

    return new DefaultHttpRequest(HTTP_1_1, head.method(), target, headers, false);
  }
}
