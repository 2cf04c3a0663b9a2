package dev.postern.node.snapshot;

import dev.postern.node.Web;
import dev.postern.node.sandbox.SnapshotFiles;
import dev.postern.node.snapshot.image.Pull;
import dev.postern.policy.InvalidInput;
import dev.postern.proto.BuiltSnapshot;
import dev.postern.proto.SnapshotSpec;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/** Brings snapshots to this node: from their registry, or from the node that made them. */
@Singleton
class Supply implements SnapshotFiles.Source {
  private static final Logger LOG = Logger.getLogger(Supply.class);

  /** For each workspace, so that one's slow registry holds up no other. */
  private static final int PARALLEL_PULLS = 2;

  private final Store store;
  private final Peers peers;
  private final Web web;
  private final Map<String, Semaphore> pulls = new ConcurrentHashMap<>();

  Supply(Store store, Peers peers, Web web) {
    this.store = store;
    this.peers = peers;
    this.web = web;
  }

  @Override
  public SnapshotFiles obtain(UUID snapshot) throws IOException {
    String id = snapshot.toString();
    try {
      return store.await(id, files -> fetch(id, peers.describe(id), files));
    } catch (IOException e) {
      throw new IOException("its node could not get its snapshot: " + e.getMessage(), e);
    }
  }

  BuiltSnapshot fetch(String id, SnapshotSpec spec, SnapshotFiles files) throws IOException {
    if (spec.hasImage()) {
      try {
        return pull(id, spec, files.top());
      } catch (IOException | InvalidInput | StatusRuntimeException e) {
        if (!spec.hasMaker()) {
          throw e;
        }
        // The registry or its login may be gone by now.
        LOG.infof("Snapshot %s is copied, since its pull failed: %s", id, e.getMessage());
        files.clear();
      }
    }
    Tar.unpack(
        peers.copy(id, spec.getMaker()),
        files.top(),
        List.of(),
        new Room(files.top(), Long.MAX_VALUE));
    return BuiltSnapshot.getDefaultInstance();
  }

  private BuiltSnapshot pull(String id, SnapshotSpec spec, Path root) throws IOException {
    Semaphore turns =
        pulls.computeIfAbsent(spec.getWorkspaceId(), _ -> new Semaphore(PARALLEL_PULLS, true));
    turns.acquireUninterruptibly();
    try {
      return new Pull(web, spec.getImage(), peers.login(id, spec.getImage()))
          .into(root, new Room(root, spec.getFsCapacityBytes()));
    } finally {
      turns.release();
    }
  }
}
