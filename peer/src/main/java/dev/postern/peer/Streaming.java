package dev.postern.peer;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/** The server's side of a call with many replies, as blocking code. */
public final class Streaming<R> {
  private static final Logger LOG = Logger.getLogger(Streaming.class);

  /** To refuse the call, it throws a {@link StatusRuntimeException}. */
  public interface Work<R> {
    void run(Streaming<R> replies) throws IOException;
  }

  private final ServerCallStreamObserver<R> caller;
  private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
  private final Semaphore wakeUps = new Semaphore(0);

  private Streaming(ServerCallStreamObserver<R> caller) {
    this.caller = caller;
    caller.setOnReadyHandler(wakeUps::release);
    caller.setOnCancelHandler(() -> {
      cancelled.complete(true);
      wakeUps.release();
    });
  }

  /** Runs the work on a new thread of that kind. */
  public static <R> void reply(StreamObserver<R> caller, Thread.Builder thread, Work<R> work) {
    var replies = new Streaming<>((ServerCallStreamObserver<R>) caller);
    thread.start(Context.current().wrap(() -> replies.serve(work)));
  }

  /** Waits until the caller has room. Throws {@code CANCELLED} if the caller has gone. */
  public void send(R reply) {
    while (!cancelled.isDone()) {
      if (caller.isReady()) {
        caller.onNext(reply);
        return;
      }
      wakeUps.acquireUninterruptibly();
    }
    throw Status.CANCELLED.asRuntimeException();
  }

  /** Runs the action, which may block, when the caller goes, or now if it has gone. */
  public void onCancel(Runnable action) {
    var _ = cancelled.thenRunAsync(action, Thread::startVirtualThread);
  }

  private void serve(Work<R> work) {
    try {
      work.run(this);
      caller.onCompleted();
    } catch (StatusRuntimeException refusal) {
      caller.onError(refusal);
    } catch (IOException | RuntimeException e) {
      LOG.error("A peer's call failed", e);
      caller.onError(Unary.FAULT.asRuntimeException());
    }
  }
}
