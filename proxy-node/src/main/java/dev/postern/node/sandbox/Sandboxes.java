package dev.postern.node.sandbox;

import static java.util.Objects.requireNonNull;

import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.proto.Limits;
import dev.postern.proto.SandboxSpec;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;

/** The node's door to its sandboxes. The caller makes one change at a time to each. */
@Singleton
public class Sandboxes {
  private static final Logger LOG = Logger.getLogger(Sandboxes.class);

  private final Host host;
  private final Proxy proxy;
  private final Containers containers;
  private final Path dirs;

  public Sandboxes(Host host, Proxy proxy, SnapshotFiles.Source snapshots) throws IOException {
    this.host = host;
    this.proxy = proxy;
    containers = new Containers(host, snapshots);
    dirs = host.state("sandboxes");
  }

  /**
   * Called first. Gives every sandbox that has files here, with the running ones adopted: they have
   * new listeners, and no rules yet.
   */
  public Map<UUID, Optional<Sandbox>> recover() throws IOException {
    var kept = new HashMap<UUID, SandboxDir>();
    try (var paths = Files.newDirectoryStream(dirs)) {
      for (Path path : paths) {
        kept.put(UUID.fromString(path.getFileName().toString()), new SandboxDir(path));
      }
    }
    Map<UUID, Container> running = containers.recover(kept);
    var recovered = new HashMap<UUID, Optional<Sandbox>>();
    for (UUID id : kept.keySet()) {
      Container container = running.get(id);
      recovered.put(id, container == null ? Optional.empty() : adopt(id, container));
    }
    return recovered;
  }

  private Optional<Sandbox> adopt(UUID id, Container container) throws IOException {
    try {
      return Optional.of(new Sandbox(container, open(id, container.network().listen()), dirOf(id)));
    } catch (IOException e) {
      LOG.warnf("Stopping sandbox %s, which can't be adopted: %s", id, e.getMessage());
      container.stop();
      return Optional.empty();
    }
  }

  /** Starts and erases a trial sandbox, so that whatever the machine lacks is named now. */
  public void verifyHost() throws IOException {
    host.shortcomings().ifPresent(LOG::warn);
    if (host.volume().isScarce()) {
      // It must start all the same, to serve the sandboxes that it has, and to delete them.
      LOG.warn("The node's disk is nearly full: it takes no new sandbox until it has room");
      return;
    }
    var trial =
        SandboxSpec.newBuilder()
            .setId(UUID.randomUUID().toString())
            .setHostname("trial")
            .setLimits(Limits.newBuilder().setCpuMillicores(900).setMemBytes(64 << 20))
            .build();
    var dir = new SandboxDir(host.state("trial"));
    try {
      containers.start(trial, dir, List.of(), Sandboxes::close).stop();
    } catch (IOException e) {
      throw new IOException("this machine can't run sandboxes: " + e.getMessage(), e);
    } finally {
      containers.erase(dir);
    }
  }

  private static void close(Proxy.Listeners listeners) {
    listeners.tcp().forEach(fd -> new Fd(fd).close());
    new Fd(listeners.dns()).close();
  }

  /** Starts a sandbox on its kept files, if it has any, and returns with its rules in force. */
  public Sandbox start(SandboxSpec spec) throws IOException {
    UUID id = UUID.fromString(spec.getId());
    dirOf(id)
        .overfull()
        .checkMayStart(spec.getLimits().getFsCapacityBytes(), host.volume().isScarce());
    var gate = new AtomicReference<Proxy.Gate>();
    try {
      Container container =
          containers.start(
              spec,
              dirOf(id),
              proxy.roots(),
              listeners -> {
                Proxy.Gate opened = open(id, listeners);
                gate.set(opened);
                opened.enforce(spec.getRules());
              });
      var sandbox = new Sandbox(container, requireNonNull(gate.get()), dirOf(id));
      sandbox.startedWith(spec.getLimits());
      return sandbox;
    } catch (IOException | RuntimeException e) {
      Optional.ofNullable(gate.get()).ifPresent(Proxy.Gate::close);
      throw e;
    }
  }

  /** Erases the files of a sandbox that is not running, if it has any. */
  public void erase(UUID id) throws IOException {
    containers.erase(dirOf(id));
  }

  /** The files of a sandbox, running or not. The thread that asks closes them. */
  public OwnFiles hold(UUID id) throws IOException {
    return containers.hold(dirOf(id));
  }

  /** Takes what the node gave a sandbox out of a copy of its changes: its name, and its trust. */
  public void removeAdditions(Path changes) throws IOException {
    var layer = new GuestFiles(changes);
    for (String path : List.of("/etc/hostname", "/etc/hosts", "/etc/resolv.conf")) {
      Layer.remove(layer, Path.of(path));
    }
    Trust.uninstall(proxy.roots(), layer);
  }

  /** The topmost layers of the snapshots that sandboxes with files here run on. */
  public Set<Path> snapshotsInUse() throws IOException {
    var used = new HashSet<Path>();
    try (var paths = Files.newDirectoryStream(dirs)) {
      for (Path path : paths) {
        new SandboxDir(path).snapshot().ifPresent(snapshot -> used.add(snapshot.top()));
      }
    }
    return used;
  }

  /** The one that {@link Proxy#open} is given. It may not exist. */
  public Path folderOf(UUID id) {
    return dirOf(id).path();
  }

  public boolean hasFiles(UUID id) {
    return Files.exists(dirOf(id).path());
  }

  private Proxy.Gate open(UUID id, Proxy.Listeners listeners) throws IOException {
    return proxy.open(id, listeners, dirOf(id).path());
  }

  private SandboxDir dirOf(UUID id) {
    return new SandboxDir(dirs.resolve(id.toString()));
  }
}
