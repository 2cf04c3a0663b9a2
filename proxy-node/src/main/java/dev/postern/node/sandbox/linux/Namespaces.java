package dev.postern.node.sandbox.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A new user namespace and a network namespace that it owns, held open until a container has joined
 * them. They are made before runc runs, since the id-mapped mounts need the one, and the other can
 * then be set up meanwhile.
 */
public final class Namespaces implements AutoCloseable {
  private final Process holder;

  private Namespaces(Process holder) {
    this.holder = holder;
  }

  public static Namespaces create(IdRange ids) throws IOException {
    var command = new ArrayList<String>();
    if (!ids.isSingle()) {
      // The kernel charges a namespace's processes, inotify instances and queued signals to the
      // user who made it. Were that root, one sandbox could use up the node's and its neighbours'.
      command.addAll(List.of("setpriv", "--reuid=" + ids.first(), "--regid=" + ids.first()));
      command.addAll(List.of("--clear-groups", "--inh-caps=+sys_admin"));
      command.add("--ambient-caps=+sys_admin");
    }
    command.addAll(List.of("unshare", "--user", "--net", "sh", "-c", "echo; read -r _"));
    Process holder =
        Programs.prepare(command)
            .redirectInput(Redirect.PIPE)
            .redirectOutput(Redirect.PIPE)
            .redirectErrorStream(true)
            .start();
    var namespaces = new Namespaces(holder);
    try (var output = holder.inputReader(UTF_8)) {
      String said = output.readLine();
      if (!"".equals(said)) {
        throw new IOException("making user and network namespaces failed: " + said);
      }
      String mapping = "0 " + ids.first() + " " + ids.size();
      Files.writeString(namespaces.proc("uid_map"), mapping);
      Files.writeString(namespaces.proc("gid_map"), mapping);
      return namespaces;
    } catch (IOException e) {
      namespaces.close();
      throw e;
    }
  }

  public Path user() {
    return proc("ns/user");
  }

  public Path network() {
    return proc("ns/net");
  }

  private Path proc(String entry) {
    return Path.of("/proc/" + holder.pid(), entry);
  }

  @Override
  public void close() {
    holder.destroyForcibly().onExit().join();
  }
}
