package dev.postern.api.command;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Routes;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Lifecycle;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.ExecRequest;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Runs a command in a sandbox, and answers when it ends. */
@Path(Routes.SANDBOXES + "/{name}/execute")
@RunOnVirtualThread
public class ExecuteResource {
  private final Caller caller;
  private final Lifecycle lifecycle;
  private final NodeClient nodes;
  private final Semaphore outputPool = new Semaphore(Output.POOL_BYTES);

  ExecuteResource(Caller caller, Lifecycle lifecycle, NodeClient nodes) {
    this.caller = caller;
    this.lifecycle = lifecycle;
    this.nodes = nodes;
  }

  @POST
  @Described(
      value = "Run a command, and wait for its end",
      example =
          """
          {"command": "echo $GREETING", "shell": "/bin/bash", "timeout": 60, "cwd": "/tmp", "env": {"GREETING": "hello"}}
          """)
  public Result execute(String name, InputStream body, RoutingContext http) {
    Command command = read(body);
    Sandbox sandbox = lifecycle.awake(caller.workspace(), name);
    ExecRequest request = command.in(sandbox).build();
    caller.allowance().keep(2L * request.getSerializedSize());

    // The command is killed if its client hangs up. Its output counts until the client has it.
    var answered = new CompletableFuture<Boolean>();
    http.addEndHandler(_ -> answered.complete(true));
    Context.CancellableContext call = Context.current().withCancellation();
    var _ = answered.thenRun(() -> call.cancel(null));
    if (http.response().closed()) {
      answered.complete(true);
    }
    var stdout = new Output(outputPool);
    var stderr = new Output(outputPool);
    Context outer = call.attach();
    try {
      return Result.collect(nodes.exec(sandbox.current().node(), request), stdout, stderr);
    } catch (StatusRuntimeException e) {
      // With no connection, the command was never sent.
      throw e.getCause() instanceof ConnectException
          ? Enforcement.outage(e)
          : explain(e.getStatus());
    } finally {
      call.detachAndCancel(outer, null);
      var _ = answered.thenRun(stdout::close).thenRun(stderr::close);
    }
  }

  /** The body's tree is garbage once this returns, however long the command runs. */
  private static Command read(InputStream body) {
    Field request = JsonBody.read(body);
    for (String key : List.of("pty", "command_id")) {
      if (!request.get(key).isBlank()) {
        throw request.get(key).invalid("needs the WebSocket, at execute/ws");
      }
    }
    return Command.read(request);
  }

  private static ApiError explain(Status status) {
    String why = String.valueOf(status.getDescription());
    return switch (status.getCode()) {
      case FAILED_PRECONDITION -> Lifecycle.notReady(why);
      case INVALID_ARGUMENT -> ApiError.invalid(List.of("body"), why);
      case RESOURCE_EXHAUSTED -> ApiError.of(429, "TooManyCommands", why);
      default ->
          ApiError.of(
              409,
              "CommandError",
              "the sandbox was lost while the command ran, so it may have had effects: " + why);
    };
  }
}
