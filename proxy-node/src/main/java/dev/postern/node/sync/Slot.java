package dev.postern.node.sync;

import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.Sandboxes;
import dev.postern.node.sync.State.Deleted;
import dev.postern.node.sync.State.Failed;
import dev.postern.node.sync.State.Running;
import dev.postern.node.sync.State.Stopped;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import java.io.IOException;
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
    SandboxReport current = report();
    if (current.getRevision() >= Math.max(wanted, 1)) {
      return current;
    }
    try {
      Optional<SandboxSpec> spec = specs.fetch(id);
      if (spec.isPresent()) {
        apply(spec.get());
      } else {
        stop();
      }
      return report();
    } catch (IOException | RuntimeException e) {
      String reason = String.valueOf(e.getMessage());
      LOG.warnf("Sandbox %s could not be brought up to date: %s", id, reason);
      if (running().isEmpty()) {
        state = new Failed(reason);
      }
      return report().toBuilder().setMessage(reason).build();
    }
  }

  private void apply(SandboxSpec spec) throws IOException {
    switch (spec.getGoal()) {
      case GOAL_RUNNING -> run(spec);
      case GOAL_DELETED -> {
        stop();
        sandboxes.erase(id);
        state = new Deleted(spec.getRevision());
      }
      case GOAL_UNSPECIFIED, UNRECOGNIZED ->
          throw new IOException("this node doesn't know the goal " + spec.getGoalValue());
    }
  }

  private void run(SandboxSpec spec) throws IOException {
    if (state instanceof Running(var sandbox, long revision) && sandbox.isRunning()) {
      if (spec.getRevision() > revision) {
        sandbox.enforce(spec.getRules());
        state = new Running(sandbox, spec.getRevision());
      }
    } else {
      stop();
      state = new Running(sandboxes.start(spec), spec.getRevision());
    }
  }

  private void stop() throws IOException {
    if (state instanceof Running running) {
      running.sandbox().stop();
      state = new Stopped();
    }
  }

  /** Stops a sandbox that the API doesn't know, and keeps its files. */
  synchronized void abandon() {
    if (state instanceof Running) {
      LOG.warnf("The API doesn't know sandbox %s: stopping it, and keeping its files", id);
      converge(Reconciler.LATEST); // Asks again, since the heartbeat's answer may be old by now.
    }
  }
}
