package dev.postern.node.proxy.google;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Failures;
import dev.postern.policy.Paths;
import dev.postern.policy.Refusal;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.Locale;
import java.util.Optional;

/** Answers one request for {@link Metadata}, and closes. */
public final class MetadataServer extends SimpleChannelInboundHandler<HttpRequest> {
  /** What the largest head that Netty takes by default can come to, once it is parsed. */
  private static final int HEAD_BYTES = 256 * 1024;

  private final Metadata metadata;

  private MetadataServer(Metadata metadata) {
    this.metadata = metadata;
  }

  /** Or says why not. */
  public static Optional<Refusal> serve(Channel client, Metadata metadata, Budget.Share budget) {
    Optional<Refusal> refusal = budget.take(HEAD_BYTES);
    if (refusal.isPresent()) {
      return refusal;
    }
    client.closeFuture().addListener(_ -> budget.giveBack(HEAD_BYTES));
    client.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
    client.pipeline().addLast(new HttpServerCodec(), new MetadataServer(metadata));
    return Optional.empty();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext ctx, HttpRequest request) {
    String[] target = request.uri().split("\\?", 2);
    Optional<JsonNode> answer =
        metadata.answer(
            Paths.decode(target[0]),
            request.uri().toLowerCase(Locale.ROOT).contains("recursive=true"));
    String text =
        answer.map(found -> found.isTextual() ? found.textValue() : found.toString()).orElse("");
    var reply =
        new DefaultFullHttpResponse(
            HTTP_1_1,
            answer.isPresent() ? HttpResponseStatus.OK : HttpResponseStatus.NOT_FOUND,
            Unpooled.copiedBuffer(text, UTF_8));
    reply
        .headers()
        .set("Metadata-Flavor", "Google")
        .set(
            CONTENT_TYPE,
            answer.filter(JsonNode::isObject).isPresent() ? "application/json" : "application/text")
        .setInt(CONTENT_LENGTH, reply.content().readableBytes())
        .set(CONNECTION, HttpHeaderValues.CLOSE);
    ctx.writeAndFlush(reply).addListener(ChannelFutureListener.CLOSE);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    ctx.close();
  }
}
