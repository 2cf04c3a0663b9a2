package dev.postern.api.sandbox;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.http.ApiError;
import dev.postern.api.secret.SecretsClient;
import dev.postern.api.workspace.Actor;
import dev.postern.proto.SandboxReport;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Gatherers;
import org.jboss.logging.Logger;

/**
 * Erases a sandbox from its node and from Vault. Its row goes last: a node erases files only when a
 * row says so, and the {@link Sweeper} tries again for as long as there is one.
 */
@Singleton
class Deletion {
  private static final Logger LOG = Logger.getLogger(Deletion.class);

  private static final int PARALLEL_ERASURES = 8;

  private final Sandboxes sandboxes;
  private final SpareBindings spares;
  private final SecretsClient secrets;
  private final Enforcement enforcement;

  Deletion(
      Sandboxes sandboxes, SpareBindings spares, SecretsClient secrets, Enforcement enforcement) {
    this.sandboxes = sandboxes;
    this.spares = spares;
    this.secrets = secrets;
    this.enforcement = enforcement;
  }

  /**
   * The sandbox to erase, unless it has gone. One whose binding may yet be written is left to the
   * sweeper.
   */
  Optional<Sandbox> begin(UUID id, Actor actor) {
    Optional<Sandbox> ending = sandboxes.end(id, Status.DELETING);
    ending.ifPresent(_ -> actor.did("box.delete", id));
    return ending.filter(sandbox -> sandbox.revision != Sandbox.UNPUBLISHED);
  }

  void delete(UUID id, Actor actor) {
    try {
      begin(id, actor).ifPresent(this::erase);
    } catch (ApiError e) {
      throw ApiError.unavailable(
          "the deletion is stored, and will finish by itself; for now, " + e.getMessage());
    }
  }

  /** Undoes a create. To its user the sandbox is gone at once, whatever is out of reach. */
  void discard(UUID id) {
    sandboxes.end(id, Status.DISCARDED).ifPresent(this::tryToErase);
  }

  /** Waits only as long as SDKs do. What is left then goes on, or falls to the sweeper. */
  void eraseAll(List<Sandbox> ending) {
    Thread erasing =
        Thread.startVirtualThread(() ->
            ending.stream()
                .gather(Gatherers.mapConcurrent(PARALLEL_ERASURES, this::tryToErase))
                .forEach(_ -> {}));
    Uninterruptibles.joinUninterruptibly(erasing, Enforcement.USUAL_WAIT);
  }

  /** Whether it is gone. */
  boolean tryToErase(Sandbox sandbox) {
    try {
      erase(sandbox);
      return true;
    } catch (RuntimeException e) {
      LOG.warnf("Sandbox %s is not erased yet: %s", sandbox.id, e.getMessage());
      return false;
    }
  }

  private void erase(Sandbox sandbox) {
    try {
      if (sandbox.revision != Sandbox.UNPUBLISHED) {
        eraseFromNode(sandbox);
      }
    } finally {
      // Its secrets need not wait for a node that is down.
      if (sandbox.bindingId != null || spares.existFor(sandbox.id)) {
        secrets.releaseAll(sandbox.id);
      }
    }
    sandboxes.remove(sandbox.id);
  }

  private void eraseFromNode(Sandbox sandbox) {
    SandboxReport report;
    try {
      report = enforcement.apply(sandbox.current(), Enforcement.USUAL_WAIT);
    } catch (StatusRuntimeException e) {
      throw Enforcement.outage(e);
    }
    if (report.getState() != SandboxReport.State.STATE_DELETED && sandboxes.exists(sandbox.id)) {
      throw ApiError.unavailable("its node could not erase it: " + report.getMessage());
    }
  }
}
