package dev.postern.node.snapshot;

import dev.postern.node.sandbox.Sandboxes;
import io.grpc.StatusRuntimeException;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;

/** Frees the snapshots that nothing uses any more. */
@Singleton
class Collector {
  private static final Logger LOG = Logger.getLogger(Collector.class);

  private final Store store;
  private final Peers peers;
  private final Sandboxes sandboxes;

  Collector(Store store, Peers peers, Sandboxes sandboxes) {
    this.store = store;
    this.peers = peers;
    this.sandboxes = sandboxes;
  }

  @Scheduled(every = "5s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void collect() throws IOException {
    Set<String> names = store.names();
    if (names.isEmpty()) {
      return;
    }
    Set<String> unused;
    try {
      unused = Set.copyOf(peers.unused(names));
    } catch (StatusRuntimeException e) {
      LOG.debugf("Snapshots are not collected now: %s", e.getMessage());
      return;
    }
    // A capture holds its sandbox until it has named its base, so sandboxes are looked at first.
    Set<Path> underSandboxes = sandboxes.snapshotsInUse();
    synchronized (store) {
      names.removeIf(name ->
          underSandboxes.contains(store.files(name).top())
              || !(name.startsWith(Capture.BUILT_IN) ? store.isIdle() : unused.contains(name)));
      // Each round may uncover the layers that the last one's lay on.
      for (List<String> round = topmost(names); !round.isEmpty(); round = topmost(names)) {
        for (String name : round) {
          store.discard(name);
          names.remove(name);
        }
      }
    }
  }

  private List<String> topmost(Set<String> names) throws IOException {
    Set<Path> bases = store.bases();
    return names.stream().filter(name -> !bases.contains(store.files(name).top())).toList();
  }
}
