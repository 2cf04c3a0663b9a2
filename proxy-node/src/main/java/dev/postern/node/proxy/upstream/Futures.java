package dev.postern.node.proxy.upstream;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.PromiseNotifier;
import java.util.function.Function;

/** The composition that Netty's futures lack. */
public final class Futures {
  private Futures() {}

  /** Runs the next step once the first has succeeded. A failure of either fails the result. */
  public static <A, B> Future<B> then(
      EventExecutor loop, Future<A> first, Function<? super A, Future<B>> next) {
    if (first.isDone()) {
      return follow(loop, first, next);
    }
    Promise<B> result = loop.newPromise();
    first.addListener(_ -> PromiseNotifier.cascade(false, follow(loop, first, next), result));
    return result;
  }

  public static <A, B> Future<B> map(
      EventExecutor loop, Future<A> first, Function<? super A, B> function) {
    return then(loop, first, value -> loop.newSucceededFuture(function.apply(value)));
  }

  private static <A, B> Future<B> follow(
      EventExecutor loop, Future<A> done, Function<? super A, Future<B>> next) {
    try {
      return done.isSuccess() ? next.apply(done.getNow()) : loop.newFailedFuture(done.cause());
    } catch (RuntimeException e) {
      return loop.newFailedFuture(e);
    }
  }
}
