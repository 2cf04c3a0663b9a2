package dev.postern.api.sandbox;

import dev.postern.api.http.ApiError;
import dev.postern.proto.SandboxReport;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.UUID;

/** Stops sandboxes, and starts them again. */
@Singleton
public class Lifecycle {
  private static final Duration WAKING_WAIT = Duration.ofSeconds(25); // SDKs give a handshake 30 s

  private final Sandboxes sandboxes;
  private final Enforcement enforcement;

  Lifecycle(Sandboxes sandboxes, Enforcement enforcement) {
    this.sandboxes = sandboxes;
    this.enforcement = enforcement;
  }

  /**
   * The sandbox, running at its current revision. Unlike what the caller does next, this can be
   * retried: so only here does a node's outage give a 503.
   */
  public Sandbox awake(UUID workspace, String nameOrId) {
    Sandbox sandbox = sandboxes.get(workspace, nameOrId);
    try {
      SandboxReport report = bringUp(sandbox, WAKING_WAIT);
      if (report.getState() != SandboxReport.State.STATE_RUNNING) {
        throw notReady(report.getMessage());
      }
      return sandbox;
    } catch (StatusRuntimeException e) {
      throw Enforcement.outage(e);
    }
  }

  public static ApiError notReady(String why) {
    return ApiError.of(
        400, "NotReady", "the sandbox is not running" + (why.isEmpty() ? "" : ": " + why));
  }

  /** Clients poll the status afterwards, so a slow start goes on without this call. */
  void start(Sandbox sandbox) {
    if (sandbox.status.isEnding()) {
      throw ApiError.of(400, "InvalidRequest", "the sandbox is being deleted");
    }
    try {
      bringUp(sandbox, Enforcement.USUAL_WAIT);
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Code.DEADLINE_EXCEEDED) {
        throw Enforcement.outage(e);
      }
    }
  }

  void stop(Sandbox sandbox) {
    Revision stopped = sandboxes.change(sandbox, Sandbox::stop).current();
    SandboxReport report;
    try {
      report = enforcement.apply(stopped, Enforcement.USUAL_WAIT);
    } catch (StatusRuntimeException e) {
      report = SandboxReport.getDefaultInstance();
    }
    if (report.getRevision() < stopped.number()) {
      throw ApiError.unavailable(
          "the stop is stored, but not yet carried out; the sandbox's node will catch up, and this call is safe to repeat");
    }
  }

  private SandboxReport bringUp(Sandbox seen, Duration wait) {
    Sandbox sandbox = seen.status == Status.STOPPED ? wake(seen) : seen;
    SandboxReport report = enforcement.applyForUse(sandbox.current(), wait);
    if (report.getState() == SandboxReport.State.STATE_STOPPED && report.getRevision() > 0) {
      sandboxes.observe(report); // It stopped since the row was read, or its node stopped it.
      sandbox = wake(sandbox);
      report = enforcement.applyForUse(sandbox.current(), wait);
    }
    if (Status.reportedBy(report).orElse(sandbox.status) != sandbox.status) {
      sandboxes.observe(report);
    }
    if (report.getOutage()) {
      throw Enforcement.outage(report);
    }
    return report;
  }

  private Sandbox wake(Sandbox sandbox) {
    return sandboxes.change(sandbox, Sandbox::wake);
  }
}
