package dev.postern.api.command;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.SteerRequest;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** One client's WebSocket, joined to one command on its node. */
final class Attachment {
  /** Input that a command has not read yet. Up to this, a {@code kill} does not wait behind it. */
  private static final int MAX_WAITING_INPUT = 8 << 20;

  private static final int HAND_OVER_SECONDS = 4;

  private final Socket socket;
  private final NodeClient nodes;
  private final Sandbox sandbox;
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> served = new CompletableFuture<>();
  private final Semaphore inputRoom = new Semaphore(MAX_WAITING_INPUT);

  Attachment(Socket socket, NodeClient nodes, Sandbox sandbox) {
    this.socket = socket;
    this.nodes = nodes;
    this.sandbox = sandbox;
  }

  /** Returns when the socket has closed. All that it sent first, such as a kill, is passed on. */
  void serve() {
    try (var input = Executors.newSingleThreadExecutor(Thread.ofVirtual().factory());
        var call = Context.ROOT.withCancellation()) {
      Optional<ExecRequest> first = socket.receive().map(frame -> Frames.opening(frame, sandbox));
      if (first.isEmpty()) {
        return;
      }
      ExecRequest request = first.get();
      Thread.startVirtualThread(call.wrap(() -> follow(request)));
      if (started.join()) {
        while (passOn(request, input)) {}
      }
    } catch (ApiError e) {
      fail("InvalidRequest", String.valueOf(e.getMessage()));
    } finally {
      served.complete(true);
    }
  }

  /** False once the socket has closed. No frame's tree is held while the next is waited for. */
  private boolean passOn(ExecRequest request, Executor input) {
    Optional<Field> next = socket.receive();
    next.flatMap(frame -> Frames.steering(frame, request))
        .ifPresent(action -> steer(action, input));
    return next.isPresent();
  }

  private void follow(ExecRequest request) {
    try {
      nodes
          .exec(sandbox.current().node(), request)
          .forEachRemaining(event -> {
            socket.send(Frames.of(event, request));
            started.complete(true);
          });
      socket.close();
    } catch (StatusRuntimeException e) {
      String why = String.valueOf(e.getStatus().getDescription());
      switch (e.getStatus().getCode()) {
        case INVALID_ARGUMENT -> fail("InvalidRequest", why);
        case NOT_FOUND -> fail("CommandNotFound", why);
        case OUT_OF_RANGE -> fail("SessionExpired", why);
        case RESOURCE_EXHAUSTED -> fail("TooManyCommands", why);
        case ABORTED, INTERNAL -> fail("CommandError", why);
        default -> inviteRetry();
      }
    } finally {
      started.complete(false);
    }
  }

  /**
   * Sends the client to another replica. Returns once all that it sent here has been passed on, or
   * after a while. A command that is just starting is waited for, so that the client knows its id.
   */
  void handOver() {
    if (started.completeOnTimeout(false, HAND_OVER_SECONDS, SECONDS).join()) {
      socket.abort();
    } else {
      socket.close();
    }
    served.completeOnTimeout(false, HAND_OVER_SECONDS, SECONDS).join();
  }

  /** The command's id makes another try safe. */
  private void inviteRetry() {
    if (started.isDone()) {
      socket.abort();
    } else {
      socket.close();
    }
  }

  private void steer(SteerRequest action, Executor inOrder) {
    if (action.hasKill() || action.hasResize()) {
      send(action);
      return;
    }
    int size = action.getSerializedSize();
    while (!Uninterruptibles.tryAcquireUninterruptibly(inputRoom, size, Duration.ofSeconds(1))) {
      if (socket.isClosed()) {
        return;
      }
    }
    inOrder.execute(() -> {
      send(action);
      inputRoom.release(size);
    });
  }

  private void send(SteerRequest action) {
    try {
      nodes.steer(sandbox.current().node(), action);
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.UNAVAILABLE) {
        fail("CommandError", "input or a kill did not reach the command: its node is out of reach");
      } // Otherwise the command has ended, and following it says how.
    }
  }

  private void fail(String type, String message) {
    socket.send(Frames.error(type, message));
    socket.close();
  }
}
