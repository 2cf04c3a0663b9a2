package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.policy.Refusal;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;

/**
 * A refusal as HTTP: plain text for a person or an agent, and {@code Proxy-Status} for a program.
 */
final class RefusalReply {
  private RefusalReply() {}

  static void write(Leg client, Refusal refusal, HttpMethod method) {
    byte[] text = (refusal.message() + "\n").getBytes(UTF_8);
    var head =
        new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.valueOf(refusal.reason().status()));
    head.headers()
        .set(CONTENT_TYPE, "text/plain; charset=utf-8")
        .setInt(CONTENT_LENGTH, text.length)
        .set("proxy-status", "postern; error=" + refusal.reason().proxyError())
        .set(CONNECTION, HttpHeaderValues.CLOSE);
    client.write(head);
    client.write(
        method.equals(HttpMethod.HEAD)
            ? LastHttpContent.EMPTY_LAST_CONTENT
            : new DefaultLastHttpContent(Unpooled.wrappedBuffer(text)));
  }
}
