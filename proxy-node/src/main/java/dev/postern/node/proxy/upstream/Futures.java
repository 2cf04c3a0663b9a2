package dev.postern.node.proxy.upstream;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.PromiseNotifier;
import java.util.function.Function;

/** The composition that Netty's futures lack. */
public final class Futures {
  private Futures() {}

  /** Runs the next step once the first has succeeded. A failure of either fails the result. */
  public static <A, B> Future<B> then(
      EventLoop loop, Future<A> first, Function<A, Future<B>> next) {
    Promise<B> result = loop.newPromise();
    first.addListener(_ -> {
      try {
        PromiseNotifier.cascade(
            false,
            first.isSuccess() ? next.apply(first.getNow()) : loop.<B>newFailedFuture(first.cause()),
            result);
      } catch (RuntimeException e) {
        result.tryFailure(e);
      }
    });
    return result;
  }
}
