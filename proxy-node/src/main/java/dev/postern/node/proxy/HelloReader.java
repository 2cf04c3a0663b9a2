package dev.postern.node.proxy;

import dev.postern.node.proxy.upstream.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.util.concurrent.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Reads the server name from a ClientHello, and leaves its bytes for the handlers that follow. */
final class HelloReader extends AbstractSniHandler<Optional<String>> {
  private static final int MAX_HELLO_BYTES = 64 * 1024;
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final int RECORD_HEAD_BYTES = 5;

  private final Consumer<Optional<String>> next;

  HelloReader(Consumer<Optional<String>> next) {
    super(MAX_HELLO_BYTES, TIMEOUT_MILLIS);
    this.next = next;
  }

  /**
   * Netty takes a hello's later record for whole when up to four of its bytes are still to come,
   * and reads whatever the buffer held in their place. So it is shown no such record in part.
   */
  @Override
  protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) throws Exception {
    super.decode(ctx, in.slice(in.readerIndex(), settledLength(in)), out);
  }

  /** Without a last handshake record that follows another, and is not whole. */
  private static int settledLength(ByteBuf in) {
    int at = in.readerIndex();
    while (at + RECORD_HEAD_BYTES <= in.writerIndex()) {
      if (in.getByte(at) != Sniffer.TLS_HANDSHAKE) {
        return in.readableBytes();
      }
      int next = at + RECORD_HEAD_BYTES + in.getUnsignedShort(at + 3);
      if (next > in.writerIndex()) {
        break;
      }
      at = next;
    }
    return at == in.readerIndex() ? in.readableBytes() : at - in.readerIndex();
  }

  /** Netty reports a hello that it can't read as one with no name, which would pass unchecked. */
  @Override
  protected Future<Optional<String>> lookup(ChannelHandlerContext ctx, @Nullable ByteBuf hello)
      throws Exception {
    return hello == null
        ? ctx.executor().newFailedFuture(new SSLException("not a ClientHello"))
        : super.lookup(ctx, hello);
  }

  @Override
  protected Future<Optional<String>> lookup(ChannelHandlerContext ctx, @Nullable String name) {
    return ctx.executor().newSucceededFuture(Optional.ofNullable(name));
  }

  @Override
  protected void onLookupComplete(
      ChannelHandlerContext ctx, @Nullable String name, Future<Optional<String>> read) {
    if (read.isSuccess()) {
      next.accept(read.getNow());
      ctx.pipeline().remove(this);
    } else {
      ctx.close();
    }
  }

  @Override
  protected void decodeLast(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    ctx.close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    Failures.log(cause);
    ctx.close();
  }
}
