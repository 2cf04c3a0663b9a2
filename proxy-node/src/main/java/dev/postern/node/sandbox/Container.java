package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Task;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A sandbox's processes: an init, and whatever commands have started beside it. */
final class Container {

  private static final int STOP_POLL_MILLIS = 100;

  /** Ten minutes: its last process unmounts the overlay, which writes out all of the volume. */
  private static final int STOP_POLLS = 6_000;

  private final UUID id;
  private final Pid init;
  private final IdRange ids;
  private final Runc runc;
  private final Oci oci;
  private @Nullable Cgroups cgroups;
  private boolean stopped;

  /** Takes ownership of {@code init}. */
  Container(UUID id, Pid init, IdRange ids, Runc runc, Oci oci) {
    this.id = id;
    this.init = init;
    this.ids = ids;
    this.runc = runc;
    this.oci = oci;
  }

  /** An init lets go of its root first, and ends only after all the others. */
  synchronized boolean isRunning() {
    return !stopped && !init.awaitExit(0) && Files.exists(init.proc("root"));
  }

  IdRange ids() {
    return ids;
  }

  Network network() {
    return new Network(init.proc("ns/net"));
  }

  /** Its root folder, as its processes see it. The init lacks the capability to change that. */
  Path root() {
    return init.proc("root");
  }

  Pid exec(ExecRequest request, Stdio stdio) throws IOException {
    var invocation = Invocation.of(request, new GuestFiles(root()), ids);
    boolean terminal = request.getInput() == ExecRequest.Input.INPUT_TERMINAL;
    return runc.exec(id, oci.process(invocation, terminal), request.getInput(), stdio);
  }

  synchronized Cgroups cgroups() throws IOException {
    if (cgroups == null) {
      cgroups = ids.isSingle() ? new Cgroups(List.of()) : runc.cgroupsOf(id);
    }
    return cgroups;
  }

  void resize(Limits limits) throws IOException {
    if (!ids.isSingle()) {
      runc.update(id, oci.resources(limits));
    }
  }

  /** Ends every process, and with them the namespaces, mounts and cgroups. Safe to repeat. */
  void stop() throws IOException {
    if (!stopped) {
      Task.run(this::killAndWait);
      synchronized (this) {
        stopped = true;
        Pid.reap(init.number());
        init.close();
      }
    }
    runc.deleteEnded(id);
  }

  private void killAndWait() throws IOException {
    Optional<Path> namespace = pidNamespace(init.number());
    init.kill();
    for (int polls = 0; !init.awaitExit(STOP_POLL_MILLIS); polls++) {
      if (polls == STOP_POLLS) {
        throw new IOException("the sandbox's processes were killed, but have not ended");
      }
      // An exec that was cut short leaves the node a child, which holds up the init until reaped.
      ProcessHandle.current()
          .children()
          .mapToInt(child -> (int) child.pid())
          .filter(pid -> pid != init.number())
          .filter(pid -> namespace.isPresent() && namespace.equals(pidNamespace(pid)))
          .forEach(Pid::reap);
    }
  }

  private static Optional<Path> pidNamespace(int pid) {
    try {
      return Optional.of(Files.readSymbolicLink(Path.of("/proc/" + pid, "ns/pid")));
    } catch (IOException gone) {
      return Optional.empty();
    }
  }
}
