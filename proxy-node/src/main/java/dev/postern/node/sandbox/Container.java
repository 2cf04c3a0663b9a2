package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Task;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jboss.logging.Logger;

/** A sandbox's processes: an init, and whatever commands have started beside it. */
final class Container {
  private static final Logger LOG = Logger.getLogger(Container.class);
  private static final int STOP_POLL_MILLIS = 100;
  private static final int STOP_POLLS = 300;

  private final UUID id;
  private final Pid init;
  private final IdRange ids;
  private final Runc runc;
  private final Oci oci;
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

  /**
   * Discards what is written to a pipe from now on, in a process that outlives the node if need be,
   * ends with the last writer, and counts against the sandbox's limits.
   */
  void drain(Pipe pipe) {
    try {
      Process cat = Programs.prepare(List.of("cat")).redirectInput(pipe.otherEnd()).start();
      if (!ids.isSingle()) {
        runc.charge(id, cat.pid());
      }
    } catch (IOException e) {
      LOG.debugf("Sandbox %s, or its last writer, ended before its output was drained: %s", id, e);
    }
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
