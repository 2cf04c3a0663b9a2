package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** One sandbox's folder on the node. Of all that it holds, the sandbox writes only to upper. */
record SandboxDir(Path path) {
  private static final Pattern HOSTNAME = Pattern.compile("[\\w.-]{1,64}");

  Overfull overfull() {
    return new Overfull(path.resolve("overfull"));
  }

  /** Made by the last step of a start: a half-started sandbox is not adopted. */
  Path startedMark() {
    return path.resolve("started");
  }

  /** The ids that own its files. Its root user can hand a file only to another of them. */
  Optional<IdRange> ids() throws IOException {
    return Files.exists(upper())
        ? IdRanges.containing((Integer) Files.getAttribute(upper(), "unix:uid"))
        : Optional.empty();
  }

  /** Makes its root folder, empty. */
  void create(IdRange ids) throws IOException {
    Files.createDirectories(path.resolve("work"));
    Layer.permit(Files.createDirectories(upper()), Layer.OPEN_TO_ALL);
    Files.setAttribute(upper(), "unix:gid", ids.first());
    Files.setAttribute(upper(), "unix:uid", ids.first());
  }

  /** The snapshot that it last ran on. */
  Optional<SnapshotFiles> snapshot() throws IOException {
    try {
      Path top = Files.readSymbolicLink(path.resolve("snapshot"));
      if (new SnapshotFiles(top).isStored()) { // It is in the node's state, wherever that now is.
        top =
            path.resolve("../..")
                .resolve(top.subpath(top.getNameCount() - 3, top.getNameCount()))
                .normalize();
      }
      return Optional.of(new SnapshotFiles(top));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  /** The snapshot that it first ran on, for as long as the node has that one. */
  SnapshotFiles snapshot(SnapshotFiles current) throws IOException {
    Path link = path.resolve("snapshot");
    Optional<SnapshotFiles> first = snapshot().filter(files -> Files.isDirectory(files.top()));
    if (first.isEmpty()) {
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, current.top());
    }
    return first.orElse(current);
  }

  /** The layer that gives it its host name. */
  Path names(String hostname, GuestFiles snapshot) throws IOException {
    if (!HOSTNAME.matcher(hostname).matches()) {
      throw new IOException("a host name is 1 to 64 letters, digits, '.', '-' and '_'");
    }
    var names = new Layer(path.resolve("names"), snapshot);
    names.add("/etc/hostname", hostname + "\n");
    names.add(
        "/etc/hosts",
        """
        127.0.0.1 localhost
        ::1 localhost ip6-localhost ip6-loopback
        %s %s
        """
            .formatted(Network.OWN_ADDRESS, hostname));
    return names.dir();
  }

  Path upper() {
    return path.resolve("upper");
  }
}
