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

  private final Consumer<Optional<String>> next;

  HelloReader(Consumer<Optional<String>> next) {
    super(MAX_HELLO_BYTES, TIMEOUT_MILLIS);
    this.next = next;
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
