package dev.postern.node.sync;

import static java.util.stream.Gatherers.mapConcurrent;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.node.Proxy;
import dev.postern.node.sandbox.CommandException;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.Sandboxes;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes the node's sandboxes what the API says that they should be. */
@Singleton
class Reconciler {
  /** Stands for whatever revision the API has. */
  static final long LATEST = Long.MAX_VALUE;

  /** For each call, so that a create never queues behind a change to a thousand sandboxes. */
  private static final int PARALLEL_CHANGES = 8;

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Set<UUID> catchingUp = ConcurrentHashMap.newKeySet();
  private final Sandboxes sandboxes;
  private final Specs specs;
  private final Map<UUID, Slot> slots = new ConcurrentHashMap<>();

  Reconciler(Sandboxes sandboxes, Specs specs) throws IOException {
    this.sandboxes = sandboxes;
    this.specs = specs;
    for (var kept : sandboxes.recover().entrySet()) {
      State state =
          kept.getValue()
              .<State>map(adopted -> new State.Running(adopted, 0))
              .orElseGet(State.Stopped::new);
      slots.put(kept.getKey(), new Slot(kept.getKey(), state, sandboxes, specs));
    }
    sandboxes.verifyHost();
  }

  /** Returns once each sandbox is at its wanted revision or a later one, or has failed. */
  List<SandboxReport> sync(Map<UUID, Long> revisions) {
    return changeAll(revisions, Slot::converge);
  }

  SandboxReport sync(SandboxSpec committed) {
    return change(UUID.fromString(committed.getId()), slot -> slot.take(committed));
  }

  /**
   * As {@link #sync(Map)}, where each revision differs from the previous in workspace secrets
   * alone.
   */
  List<SandboxReport> syncSecrets(Map<UUID, Long> previous, Map<UUID, Long> revisions) {
    var rotation = new Proxy.Rotation();
    return changeAll(revisions, (slot, revision) -> slot.rotate(previous, revision, rotation));
  }

  private List<SandboxReport> changeAll(
      Map<UUID, Long> revisions, BiFunction<Slot, Long, SandboxReport> change) {
    return revisions.entrySet().stream()
        .gather(
            mapConcurrent(
                PARALLEL_CHANGES,
                each -> change(each.getKey(), slot -> change.apply(slot, each.getValue()))))
        .toList();
  }

  private SandboxReport change(UUID id, Function<Slot, SandboxReport> change) {
    while (true) {
      Slot slot =
          slots.computeIfAbsent(id, _ -> new Slot(id, new State.Stopped(), sandboxes, specs));
      synchronized (slot) {
        if (slot.equals(slots.get(id))) { // It may have been forgotten before we had its lock.
          return change.apply(slot);
        }
      }
    }
  }

  /**
   * Acts on the answer to a heartbeat. What is slow, such as a pull, goes on after this returns.
   */
  void catchUp(HeartbeatReply reply) {
    var adopted = new HashSet<String>();
    slots.forEach((id, slot) -> slot.running().ifPresent(_ -> adopted.add(id.toString())));
    // An adopted sandbox has no network until its turn comes.
    List<String> stale =
        reply.getStaleIdsList().stream()
            .sorted(Comparator.comparing(id -> !adopted.contains(id)))
            .toList();
    forEachPatiently(stale, id -> change(id, slot -> slot.converge(LATEST)));
    forEachPatiently(reply.getUnknownIdsList(), this::abandon);
  }

  private void forEachPatiently(List<String> ids, Consumer<UUID> change) {
    Function<UUID, Thread> run =
        id -> {
          Thread thread =
              Thread.startVirtualThread(() -> {
                try {
                  change.accept(id);
                } finally {
                  catchingUp.remove(id);
                }
              });
          Uninterruptibles.joinUninterruptibly(thread, PATIENCE);
          return thread;
        };
    ids.stream()
        .map(UUID::fromString)
        .filter(catchingUp::add)
        .gather(mapConcurrent(PARALLEL_CHANGES, run))
        .forEach(_ -> {});
  }

  private void abandon(UUID id) {
    Slot slot = slots.get(id);
    if (slot != null) {
      synchronized (slot) {
        slot.abandon();
        if (slot.isVacant()) {
          slots.remove(id, slot);
        }
      }
    }
  }

  List<SandboxReport> reports() {
    return slots.values().stream().map(Slot::report).toList();
  }

  void forEachRunning(BiConsumer<Slot, Sandbox> action) {
    slots
        .values()
        .forEach(slot -> slot.running().ifPresent(sandbox -> action.accept(slot, sandbox)));
  }

  /** Starts a sandbox's idle time again. If it has just run out, the sandbox is stopped first. */
  void touch(UUID id) {
    Optional.ofNullable(slots.get(id)).ifPresent(Slot::touch);
  }

  Sandbox running(UUID id) {
    return Optional.ofNullable(slots.get(id))
        .flatMap(Slot::running)
        .orElseThrow(CommandException::notRunning);
  }
}
