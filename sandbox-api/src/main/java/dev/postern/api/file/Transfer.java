package dev.postern.api.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A stream to a node and back, each side no faster than the other. Closing it cancels what is left.
 */
record Transfer<Q, R>(BlockingClientCall<Q, R> call) implements AutoCloseable {
  /** How long a node or a client may keep a transfer waiting. */
  static final int STALL_SECONDS = 60;

  private interface Step<T> {
    @Nullable T take() throws InterruptedException, TimeoutException, StatusException;
  }

  void send(Q request) throws StatusException {
    await(() -> call.write(request, STALL_SECONDS, SECONDS) ? request : null);
  }

  R receive() throws StatusException {
    return await(() -> call.read(STALL_SECONDS, SECONDS));
  }

  /** Tells the node that no more is coming. */
  void finish() {
    call.halfClose();
  }

  private static <T> T await(Step<T> step) throws StatusException {
    try {
      T result = step.take();
      if (result != null) {
        return result;
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException _) {
      throw Status.DEADLINE_EXCEEDED.asException();
    }
    throw Status.UNAVAILABLE.asException();
  }

  @Override
  public void close() {
    call.cancel("the request has ended", null);
    try {
      while (true) {
        receive(); // gRPC frees the buffers of what has arrived only as it is read.
      }
    } catch (StatusException _) {
      // That was the last.
    }
  }
}
