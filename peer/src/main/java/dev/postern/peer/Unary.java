package dev.postern.peer;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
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

  private Unary() {}

  /** To refuse the call, {@code work} throws a {@link StatusRuntimeException}. */
  public static <R> void reply(StreamObserver<R> caller, Supplier<R> work) {
    Thread.startVirtualThread(Context.current().wrap(() -> answer(caller, work)));
  }

  private static <R> void answer(StreamObserver<R> caller, Supplier<R> work) {
    try {
      caller.onNext(work.get());
      caller.onCompleted();
    } catch (StatusRuntimeException refusal) {
      caller.onError(refusal);
    } catch (RuntimeException e) {
      LOG.error("A peer's call failed", e);
      caller.onError(Status.INTERNAL.withDescription("see the service's log").asRuntimeException());
    }
  }
}
