package dev.postern.node.sandbox;

import com.google.common.util.concurrent.Striped;
import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Namespaces;
import dev.postern.node.sandbox.linux.Overlay;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Task;
import dev.postern.proto.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** Makes containers out of a snapshot, a sandbox's own files and new namespaces. */
final class Containers {
  /** Takes ownership of a new container's listeners. */
  interface Connector {
    void connect(Proxy.Listeners listeners) throws IOException;
  }

  private static final UUID BUILT_IN = UUID.fromString("00000000-0000-4000-8000-000000000001");

  private final Host host;
  private final SnapshotFiles.Source snapshots;
  private final Runc runc;
  private final Oci oci;
  private final CommonLayers commonLayers;
  private final IdRanges idRanges = new IdRanges();
  private final Striped<ReadWriteLock> erasures = Striped.lazyWeakReadWriteLock(1 << 30);

  Containers(Host host, SnapshotFiles.Source snapshots) throws IOException {
    this.snapshots = snapshots;
    this.host = host;
    runc = new Runc(host);
    oci = new Oci(host);
    commonLayers = new CommonLayers(host.state("layers"));
  }

  /** The whole of a start. If it fails, the sandbox's files are all that remains. */
  Container start(SandboxSpec spec, SandboxDir dir, List<X509Certificate> roots, Connector proxy)
      throws IOException {
    UUID id = UUID.fromString(spec.getId());
    runc.delete(id);
    SnapshotFiles snapshot = snapshotOf(spec);
    IdRange ids = prepare(dir);
    Overlay files = overlay(spec.getHostname(), dir, dir.snapshot(snapshot), roots);
    Container container = null;
    try (var namespaces = Namespaces.create(ids)) {
      var network = new Network(namespaces.network());
      // These run beside runc. No command can start before all have ended.
      try (var _ = Task.start(network::steerToListeners);
          var _ = Task.start(() -> proxy.connect(network.routeAndListen()));
          Fd mounts = files.mount(namespaces.user(), ids)) {
        Pid init = runc.run(id, oci.container(spec, namespaces, ids), mounts);
        container = new Container(id, init, ids, runc, oci);
      }
      Files.write(dir.startedMark(), new byte[0]);
      return container;
    } catch (IOException | RuntimeException e) {
      if (container != null) {
        container.stop();
      }
      runc.delete(id);
      throw e;
    }
  }

  private SnapshotFiles snapshotOf(SandboxSpec spec) throws IOException {
    UUID id = spec.getSnapshotId().isEmpty() ? BUILT_IN : UUID.fromString(spec.getSnapshotId());
    return id.equals(BUILT_IN) ? new SnapshotFiles(host.snapshot()) : snapshots.obtain(id);
  }

  private Overlay overlay(
      String hostname, SandboxDir dir, SnapshotFiles snapshot, List<X509Certificate> roots)
      throws IOException {
    try (Fd root = snapshot.open()) {
      var files = new GuestFiles(root.path());
      var layers =
          new ArrayList<>(
              List.of(dir.names(hostname, files), commonLayers.of(snapshot, files, roots)));
      layers.addAll(snapshot.layers());
      return new Overlay(layers, dir.path());
    }
  }

  private IdRange prepare(SandboxDir dir) throws IOException {
    Files.deleteIfExists(dir.startedMark());
    Optional<IdRange> kept = dir.ids();
    if (kept.isPresent()) {
      return kept.get();
    }
    IdRange ids = host.isPrivileged() ? idRanges.take() : IdRange.SINGLE;
    dir.create(ids);
    return ids;
  }

  /** Takes over from an earlier process of the node: keeps what runs, and ends the rest. */
  Map<UUID, Container> recover(Map<UUID, SandboxDir> dirs) throws IOException {
    for (SandboxDir dir : dirs.values()) {
      dir.ids().ifPresent(idRanges::keep);
    }
    var running = new HashMap<UUID, Container>();
    for (var found : runc.list().entrySet()) {
      UUID id = found.getKey();
      SandboxDir dir = dirs.get(id);
      if (found.getValue() > 0 && dir != null && Files.exists(dir.startedMark())) {
        IdRange ids = dir.ids().orElse(IdRange.SINGLE);
        running.put(id, new Container(id, Pid.open(found.getValue()), ids, runc, oci));
      } else {
        runc.delete(id);
      }
    }
    return running;
  }

  OwnFiles hold(SandboxDir dir) throws IOException {
    Lock hold = erasures.get(dir).readLock();
    hold.lock();
    try {
      SnapshotFiles last =
          dir.snapshot().orElseThrow(() -> new IOException("the sandbox has no files on its node"));
      SnapshotFiles snapshot =
          last.isStored() ? last : dir.snapshot(new SnapshotFiles(host.snapshot()));
      return new OwnFiles(dir.upper(), dir.ids().orElse(IdRange.SINGLE), snapshot, hold::unlock);
    } catch (IOException | RuntimeException e) {
      hold.unlock();
      throw e;
    }
  }

  /** Erases the files of a sandbox that is not running, once nothing holds them. */
  void erase(SandboxDir dir) throws IOException {
    Lock erasure = erasures.get(dir).writeLock();
    erasure.lock();
    try {
      Optional<IdRange> ids = dir.ids();
      Programs.erase(dir.path());
      ids.ifPresent(idRanges::release);
    } finally {
      erasure.unlock();
    }
  }
}
