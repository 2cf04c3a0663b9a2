package dev.postern.node.sync;

import dev.postern.node.Proxy;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.Sandboxes;
import dev.postern.node.sync.State.Deleted;
import dev.postern.node.sync.State.Failed;
import dev.postern.node.sync.State.Running;
import dev.postern.node.sync.State.Stopped;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jboss.logging.Logger;

/** One sandbox's place on the node. It makes every change of state, one at a time. */
final class Slot {
  private static final Logger LOG = Logger.getLogger(Slot.class);

  private final UUID id;
  private final Sandboxes sandboxes;
  private final Specs specs;

  /** Read without the lock, so that a slow change holds up neither commands nor heartbeats. */
  private volatile State state;

  private boolean ephemeral;
  private boolean abandoned;

  Slot(UUID id, State state, Sandboxes sandboxes, Specs specs) {
    this.id = id;
    this.state = state;
    this.sandboxes = sandboxes;
    this.specs = specs;
  }

  SandboxReport report() {
    return state.report().setId(id.toString()).build();
  }

  Optional<Sandbox> running() {
    return state instanceof Running running ? Optional.of(running.sandbox()) : Optional.empty();
  }

  /** Whether nothing of the sandbox is on the node. */
  synchronized boolean isVacant() {
    return !(state instanceof Running) && !sandboxes.hasFiles(id);
  }

  /**
   * Brings the sandbox to its current spec, unless it is at the wanted revision already. The spec
   * is fetched under the lock, so an older one is never applied after a newer.
   */
  synchronized SandboxReport converge(long wanted) {
    return converge(wanted, specs);
  }

  /**
   * The same with a spec at hand. It may be late, so it is used only for a sandbox that is running.
   */
  synchronized SandboxReport take(SandboxSpec spec) {
    boolean current =
        state instanceof Running(var sandbox, long revision) && revision > 0 && sandbox.isRunning();
    return converge(spec.getRevision(), current ? _ -> Optional.of(spec) : specs);
  }

  /** The same for a revision that changes only secrets. If it is the next, nothing is fetched. */
  synchronized SandboxReport rotate(
      Map<UUID, Long> previous, long wanted, Proxy.Rotation rotation) {
    if (state instanceof Running(var sandbox, long revision)
        && revision > 0
        && revision == previous.getOrDefault(id, 0L)) {
      try {
        sandbox.enforce(rotation);
        state = new Running(sandbox, wanted);
      } catch (StatusRuntimeException e) {
        LOG.debugf(
            "Sandbox %s is fetched whole, since its secrets were not read: %s", id, e.getMessage());
      }
    }
    return converge(wanted);
  }

  private SandboxReport converge(long wanted, Specs source) {
    SandboxReport current = report();
    if (current.getRevision() >= Math.max(wanted, 1)) {
      return current;
    }
    try {
      Optional<SandboxSpec> spec = source.fetch(id);
      if (spec.isPresent()) {
        apply(spec.get());
      } else {
        stop("");
      }
      return report();
    } catch (IOException | RuntimeException e) {
      String reason = String.valueOf(e.getMessage());
      LOG.warnf("Sandbox %s could not be brought up to date: %s", id, reason);
      if (running().isEmpty()) {
        state = new Failed(reason, isOutage(e));
      }
      return report().toBuilder().setMessage(reason).build();
    }
  }

  /** The API's own fault is most often its database's outage. */
  private static boolean isOutage(Exception failure) {
    return switch (Status.fromThrowable(failure).getCode()) {
      case UNAVAILABLE, DEADLINE_EXCEEDED, INTERNAL -> true;
      default -> false;
    };
  }

  private void apply(SandboxSpec spec) throws IOException {
    ephemeral = spec.getEphemeral();
    switch (spec.getGoal()) {
      case GOAL_RUNNING -> run(spec);
      case GOAL_STOPPED -> rest(spec.getRevision(), "");
      case GOAL_DELETED -> {
        stop("");
        sandboxes.erase(id);
        state = new Deleted(spec.getRevision());
      }
      case GOAL_UNSPECIFIED, UNRECOGNIZED ->
          throw new IOException("this node doesn't know the goal " + spec.getGoalValue());
    }
  }

  private void run(SandboxSpec spec) throws IOException {
    if (state instanceof Running(var sandbox, long revision) && sandbox.isRunning()) {
      if (spec.getRevision() <= revision) {
        return;
      }
      sandbox.enforce(spec.getRules());
      try {
        sandbox.enforce(spec.getLimits());
        state = new Running(sandbox, spec.getRevision());
        return;
      } catch (IOException e) {
        LOG.infof("Sandbox %s is restarted to take its new size: %s", id, e.getMessage());
        stop("its size was changed");
      }
    } else {
      rest(0, "");
    }
    state = new Running(sandboxes.start(spec), spec.getRevision());
  }

  void touch() {
    running()
        .ifPresent(sandbox -> {
          sandbox.touch();
          try {
            haltIfIdle(sandbox);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  void haltIfIdle(Sandbox sandbox) throws IOException {
    if (sandbox.hasIdledOut()) {
      halt(sandbox, "it was idle for " + sandbox.limits().getIdleSeconds() + " s");
    }
  }

  /** Stops it for a reason of the node's, until the API asks again, unless it was replaced. */
  synchronized void halt(Sandbox sandbox, String reason) throws IOException {
    if (state instanceof Running(var current, long revision) && current.equals(sandbox)) {
      LOG.infof("Stopping sandbox %s: %s", id, reason);
      rest(revision, reason);
    }
  }

  private void rest(long revision, String reason) throws IOException {
    stop(reason);
    if (ephemeral && sandboxes.hasFiles(id)) {
      sandboxes.erase(id);
    }
    state = new Stopped(revision, reason);
  }

  private void stop(String reason) throws IOException {
    if (state instanceof Running running) {
      running.sandbox().stop(reason);
      state = new Stopped();
    }
  }

  /** Stops a sandbox that the API doesn't know, and keeps its files. */
  synchronized void abandon() {
    if (!abandoned && !isVacant()) {
      LOG.warnf("The API doesn't know sandbox %s: it is stopped, and its files are kept", id);
      abandoned = true;
    }
    if (state instanceof Running) {
      converge(Reconciler.LATEST); // Asks again, since the heartbeat's answer may be old by now.
    }
  }
}
