package dev.postern.node.sync;

import dev.postern.node.sandbox.Command;
import dev.postern.node.sandbox.CommandException;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** One Exec call: runs its command, and sends the output no faster than the caller takes it. */
final class ExecCall {
  private static final Logger LOG = Logger.getLogger(ExecCall.class);

  private final ServerCallStreamObserver<ExecEvent> caller;
  private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
  private final Semaphore wakeUps = new Semaphore(0);

  ExecCall(ServerCallStreamObserver<ExecEvent> caller) {
    this.caller = caller;
  }

  void start(Supplier<Sandbox> sandbox, ExecRequest request) {
    caller.setOnReadyHandler(wakeUps::release);
    caller.setOnCancelHandler(() -> {
      cancelled.complete(true);
      wakeUps.release();
    });
    Thread.ofPlatform().name("command-output").daemon().start(() -> run(sandbox, request));
  }

  private void run(Supplier<Sandbox> sandbox, ExecRequest request) {
    try (Command command = sandbox.get().exec(request)) {
      var _ = cancelled.thenRun(command::kill);
      command.follow(this::send);
      caller.onCompleted();
    } catch (CommandException e) {
      caller.onError(refusal(e));
    } catch (IOException | RuntimeException e) {
      LOG.warnf(e, "A command failed in sandbox %s", request.getSandboxId());
      caller.onError(Status.INTERNAL.withDescription(e.getMessage()).asRuntimeException());
    }
  }

  private void send(ExecEvent event) {
    while (!cancelled.isDone()) {
      if (caller.isReady()) {
        caller.onNext(event);
        return;
      }
      wakeUps.acquireUninterruptibly();
    }
  }

  private static StatusRuntimeException refusal(CommandException e) {
    Status status =
        switch (e.reason()) {
          case INVALID -> Status.INVALID_ARGUMENT;
          case NOT_RUNNING -> Status.FAILED_PRECONDITION;
          case TOO_MANY -> Status.RESOURCE_EXHAUSTED;
          case SANDBOX_STOPPED -> Status.ABORTED;
        };
    return status.withDescription(e.getMessage()).asRuntimeException();
  }
}
