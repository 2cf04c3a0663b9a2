package dev.postern.node.file;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/** A caller's stream of requests, for blocking code. The caller sends no faster than it is read. */
final class Inbox<Q> implements StreamObserver<Q> {
  private static final int AHEAD = 2;
  private static final Duration POLL = Duration.ofMillis(50);

  private final ServerCallStreamObserver<?> caller;
  private final Queue<Q> requests = new ConcurrentLinkedQueue<>();

  /** A permit for each request, and one for their end. */
  private final Semaphore events = new Semaphore(0);

  private volatile boolean cancelled;

  Inbox(StreamObserver<?> replies) {
    caller = (ServerCallStreamObserver<?>) replies;
    caller.disableAutoRequest();
    caller.request(AHEAD);
  }

  Q first() {
    return next(() -> {}).orElseThrow(() -> Refusals.invalid("the call names no file"));
  }

  /**
   * Empty once the caller has finished. Throws {@code CANCELLED} if it has gone.
   *
   * @param whileWaiting may throw, to end the wait
   */
  Optional<Q> next(Runnable whileWaiting) {
    while (!cancelled) {
      if (Uninterruptibles.tryAcquireUninterruptibly(events, POLL)) {
        caller.request(1);
        return Optional.ofNullable(requests.poll());
      }
      whileWaiting.run();
    }
    throw Status.CANCELLED.asRuntimeException();
  }

  @Override
  public void onNext(Q request) {
    requests.add(request);
    events.release();
  }

  @Override
  public void onCompleted() {
    events.release();
  }

  @Override
  public void onError(Throwable cause) {
    cancelled = true;
  }
}
