package dev.postern.api.sandbox;

import static java.util.Objects.requireNonNull;

import dev.postern.api.http.ApiError;
import dev.postern.api.proxyconfig.Credentials;
import dev.postern.api.secret.SecretsClient;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.SandboxReport;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.quarkus.arc.ArcUndeclaredThrowableException;
import io.quarkus.narayana.jta.QuarkusTransactionException;
import io.quarkus.virtual.threads.VirtualThreads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.jboss.logging.Logger;

/**
 * Creates a sandbox: places it, binds its secrets, publishes it, and has its node start it.
 *
 * <p>The row comes first, so whatever a crash leaves in Vault or on a node, the {@link Sweeper} can
 * find. A create that fails is discarded, so a client may always try again.
 */
@Singleton
class Creation {
  private static final Logger LOG = Logger.getLogger(Creation.class);

  private final Sandboxes sandboxes;
  private final SecretsClient secrets;
  private final Enforcement enforcement;
  private final Deletion deletion;
  private final ExecutorService threads;

  Creation(
      Sandboxes sandboxes,
      SecretsClient secrets,
      Enforcement enforcement,
      Deletion deletion,
      @VirtualThreads ExecutorService threads) {
    this.sandboxes = sandboxes;
    this.secrets = secrets;
    this.enforcement = enforcement;
    this.deletion = deletion;
    this.threads = threads;
  }

  Sandbox create(Caller caller, CreateRequest request) {
    Sandbox sandbox = Sandbox.of(caller, request);
    try {
      sandboxes.place(sandbox, request.proxy().config());
    } catch (QuarkusTransactionException | ArcUndeclaredThrowableException e) {
      throw interrupted(sandbox, e); // The commit's answer was lost.
    }
    try {
      bringUp(sandbox, request);
    } catch (ApiError e) {
      throw e;
    } catch (RuntimeException e) {
      throw interrupted(sandbox, e);
    }
    return sandbox;
  }

  /** Without the database it can't be discarded, so this must not be a status that SDKs retry. */
  private static ApiError interrupted(Sandbox sandbox, RuntimeException cause) {
    LOG.errorf(cause, "The create of sandbox %s was interrupted", sandbox.id);
    return ApiError.of(
        500,
        "CreationFailed",
        "the create was interrupted, and the sandbox " + sandbox.name + " may yet start");
  }

  private void bringUp(Sandbox sandbox, CreateRequest request) {
    if (sandbox.revision == Sandbox.UNPUBLISHED) {
      bindAndPublish(sandbox, request.proxy().credentials());
    }
    Actor.of(sandbox.createdBy, sandbox.workspaceId).did("box.create", sandbox.id);
    if (request.waitForReady()) {
      startOrDiscard(sandbox, request.timeout());
    } else {
      threads.execute(() -> startUnattended(sandbox.current(), request.timeout()));
    }
  }

  private void bindAndPublish(Sandbox sandbox, Credentials credentials) {
    Map<String, String> refusals;
    try {
      refusals =
          secrets
              .bind(sandbox.bindRequest(credentials, requireNonNull(sandbox.bindingId)))
              .getRefusalsMap();
    } catch (ApiError outage) {
      // The write may still land, so it is the sweeper that releases it, later.
      sandboxes.end(sandbox.id, Status.DISCARDED);
      throw outage;
    }
    if (!refusals.isEmpty()) {
      sandboxes.remove(sandbox.id);
      throw credentials.explain(refusals);
    }
    if (!sandboxes.publish(sandbox.id)) {
      secrets.releaseAll(sandbox.id);
      throw deletedMeanwhile();
    }
    sandbox.revision = 1;
  }

  private void startOrDiscard(Sandbox sandbox, Duration timeout) {
    SandboxReport report;
    try {
      report = enforcement.apply(sandbox.current(), timeout);
    } catch (StatusRuntimeException e) {
      deletion.discard(sandbox.id);
      throw e.getStatus().getCode() == Code.DEADLINE_EXCEEDED
          ? ApiError.of(
              408, "Timeout", "the sandbox was not ready in " + timeout.toSeconds() + " s")
          : Enforcement.outage(e);
    }
    sandbox.status = Status.READY;
    sandbox.updatedAt = Sandbox.now();
    if (report.getState() != SandboxReport.State.STATE_RUNNING
        || !sandboxes.markCreated(sandbox.id, sandbox.updatedAt)) {
      boolean deleted = !sandboxes.isWanted(sandbox.id);
      deletion.discard(sandbox.id);
      if (report.getOutage() && !deleted) {
        throw Enforcement.outage(report);
      }
      throw deleted
          ? deletedMeanwhile()
          : ApiError.of(500, "CreationFailed", "the sandbox did not start: " + report.getMessage());
    }
  }

  /** The client polls the status, so a sandbox that fails stays, to say why. */
  private void startUnattended(Revision first, Duration timeout) {
    try {
      sandboxes.observe(enforcement.apply(first, timeout));
    } catch (StatusRuntimeException e) {
      LOG.warnf(
          "Sandbox %s waits for its node's next heartbeat: %s", first.sandbox(), e.getMessage());
    }
  }

  private static ApiError deletedMeanwhile() {
    return ApiError.of(409, "Conflict", "the sandbox was deleted while it was being created");
  }
}
