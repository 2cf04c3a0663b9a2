package dev.postern.api.command;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Routes;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Revision;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.api.sandbox.Sandboxes;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.SandboxReport;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Runs a command in a sandbox, and answers when it ends. */
@Path(Routes.SANDBOXES + "/{name}/execute")
@RunOnVirtualThread
public class ExecuteResource {
  private final Caller caller;
  private final Sandboxes sandboxes;
  private final Enforcement enforcement;
  private final NodeClient nodes;
  private final Semaphore outputPool = new Semaphore(Output.POOL_BYTES);

  ExecuteResource(Caller caller, Sandboxes sandboxes, Enforcement enforcement, NodeClient nodes) {
    this.caller = caller;
    this.sandboxes = sandboxes;
    this.enforcement = enforcement;
    this.nodes = nodes;
  }

  @POST
  public Result execute(String name, InputStream body, RoutingContext http) {
    Command command = Command.read(JsonBody.read(body));
    Sandbox sandbox = sandboxes.get(caller.workspace(), name);
    awaitRunning(sandbox.current());

    // The command is killed if its client hangs up.
    Context.CancellableContext call = Context.current().withCancellation();
    http.addEndHandler(_ -> call.cancel(null));
    Context outer = call.attach();
    try (var stdout = new Output(outputPool);
        var stderr = new Output(outputPool)) {
      return Result.collect(
          nodes.exec(sandbox.current().node(), command.in(sandbox)), stdout, stderr);
    } catch (StatusRuntimeException e) {
      throw explain(e.getStatus());
    } finally {
      call.detachAndCancel(outer, null);
    }
  }

  /** Unlike the command, this can be retried: so only here does a node's outage give a 503. */
  private void awaitRunning(Revision revision) {
    SandboxReport report;
    try {
      report = enforcement.apply(revision, Enforcement.USUAL_WAIT);
    } catch (StatusRuntimeException e) {
      throw Enforcement.outage(e);
    }
    if (report.getState() != SandboxReport.State.STATE_RUNNING) {
      throw notReady(report.getMessage());
    }
  }

  private static ApiError explain(Status status) {
    String why = String.valueOf(status.getDescription());
    return switch (status.getCode()) {
      case FAILED_PRECONDITION -> notReady(why);
      case INVALID_ARGUMENT -> ApiError.invalid(List.of("body"), why);
      case RESOURCE_EXHAUSTED -> ApiError.of(429, "TooManyCommands", why);
      default ->
          ApiError.of(
              409,
              "CommandError",
              "the sandbox was lost while the command ran, so it may have had effects: " + why);
    };
  }

  private static ApiError notReady(String why) {
    return ApiError.of(
        400, "NotReady", "the sandbox is not running" + (why.isEmpty() ? "" : ": " + why));
  }
}
