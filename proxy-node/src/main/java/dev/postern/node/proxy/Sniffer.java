package dev.postern.node.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.postern.node.proxy.upstream.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells from its first bytes what a client speaks. */
final class Sniffer extends ByteToMessageDecoder {
  static final byte TLS_HANDSHAKE = 22;
  private static final int MAX_PEEK = 64;
  private static final Pattern HTTP = Pattern.compile("\\s*[A-Za-z_-]+\\s+(?:[/*]|(?i:https?:))");

  enum Protocol {
    TLS,
    HTTP_1,
    HTTP_2,
    OTHER
  }

  private final Consumer<Protocol> next;

  /** {@code next} adds the handlers that then get every byte. */
  Sniffer(Consumer<Protocol> next) {
    this.next = next;
  }

  @SuppressWarnings("JdkObsolete") // hitEnd is made for this: input that has not all arrived
  static Optional<Protocol> identify(ByteBuf in) {
    if (in.getByte(in.readerIndex()) == TLS_HANDSHAKE) {
      return Optional.of(Protocol.TLS);
    }
    String bytes =
        in.toString(in.readerIndex(), Math.min(in.readableBytes(), MAX_PEEK), ISO_8859_1);
    Matcher start = HTTP.matcher(bytes);
    if (start.lookingAt() || (start.hitEnd() && in.readableBytes() >= MAX_PEEK)) {
      return Optional.of(bytes.startsWith("PRI *") ? Protocol.HTTP_2 : Protocol.HTTP_1);
    }
    return start.hitEnd() ? Optional.empty() : Optional.of(Protocol.OTHER);
  }

  @Override
  protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    identify(in).ifPresent(protocol -> handOver(ctx, protocol));
  }

  @Override
  protected void decodeLast(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    if (ctx.channel().isActive()) {
      handOver(ctx, Protocol.OTHER);
    }
  }

  private void handOver(ChannelHandlerContext ctx, Protocol protocol) {
    next.accept(protocol);
    ctx.pipeline().remove(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    ctx.close();
  }
}
