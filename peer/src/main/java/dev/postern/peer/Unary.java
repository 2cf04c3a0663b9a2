package dev.postern.peer;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * The server's side of a call with one reply, as blocking code on a virtual thread.
 *
 * <p>Use this, not {@code @RunOnVirtualThread}, on gRPC methods. In Quarkus 3.33 that annotation's
 * listener can lose an event that arrives as it drains its queue, and the call then hangs.
 */
public final class Unary {
  private static final Logger LOG = Logger.getLogger(Unary.class);

  /** What a caller hears of a failure that is no refusal. */
  static final Status FAULT = Status.INTERNAL.withDescription("see the service's log");

  private Unary() {}

  /** To refuse the call, {@code work} throws a {@link StatusRuntimeException}. */
  public static <R> void reply(StreamObserver<R> caller, Supplier<R> work) {
    var cancelled = new AtomicBoolean();
    ((ServerCallStreamObserver<R>) caller).setOnCancelHandler(() -> cancelled.set(true));
    Thread.startVirtualThread(Context.current().wrap(() -> answer(caller, work, cancelled)));
  }

  private static <R> void answer(
      StreamObserver<R> caller, Supplier<R> work, AtomicBoolean cancelled) {
    Runnable answer;
    try {
      R reply = work.get();
      answer =
          () -> {
            caller.onNext(reply);
            caller.onCompleted();
          };
    } catch (StatusRuntimeException refusal) {
      answer = () -> caller.onError(refusal);
    } catch (RuntimeException e) {
      LOG.error("A peer's call failed", e);
      answer = () -> caller.onError(FAULT.asRuntimeException());
    }
    // On an answer to a cancelled call, Quarkus's server would break the whole connection.
    if (!cancelled.get()) {
      answer.run();
    }
  }
}
