package dev.postern.node.snapshot.image;

import static dev.postern.policy.InvalidInput.quote;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import com.google.common.net.UrlEscapers;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Volume;
import dev.postern.node.snapshot.Room;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;

/**
 * The folder that an image is unpacked in, which nothing else writes to. The kernel resolves each
 * name's parent inside it, and no operation follows a name's last part, so no link leads out.
 */
final class Rootfs implements AutoCloseable {
  private static final int NOBODY = 65_534;
  private static final int CHUNK_BYTES = 8 << 20;

  private final Fd root;
  private final Room room;

  /** Takes charge of an empty folder. */
  Rootfs(Path dir, Room room) throws IOException {
    root = Fd.open(dir);
    this.room = room;
  }

  /** Where a name is, or would be, on the node. Empty if its folder does not exist. */
  Optional<Path> locate(Name name) throws IOException {
    // A URI gives Java the name's bytes, whatever the node's locale can spell.
    var uri = URI.create("file:///" + UrlEscapers.urlPathSegmentEscaper().escape(name.last()));
    return folder(name.parent()).map(parent -> parent.resolve(Path.of(uri).getFileName()));
  }

  /** Where a folder is on the node, after any links. */
  Optional<Path> folder(Name name) throws IOException {
    Optional<Fd> found = root.find(name + "/.");
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (Fd folder = found.get()) {
      return Optional.of(Files.readSymbolicLink(folder.path()));
    }
  }

  /** Makes the folders that are missing on the way to this one. */
  void ensureFolder(Name name) throws IOException {
    if (folder(name).isEmpty()) {
      if (Files.exists(place(name), NOFOLLOW_LINKS)) {
        throw new IOException(
            quote(name.toString()) + " is a file, or a link to no folder inside the image");
      }
      own(addFolder(name), 0, 0, 0755);
    }
  }

  /** An earlier folder keeps its content. */
  Path addFolder(Name name) throws IOException {
    Path path = place(name);
    return Files.isDirectory(path, NOFOLLOW_LINKS) ? path : Files.createDirectory(vacate(path));
  }

  Path addFile(Name name, long size, InputStream content) throws IOException {
    Path path = vacate(place(name));
    try (var file = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)) {
      room.giveBack(size > 0 ? cost(0) : 0); // Its first block is counted with the rest.
      for (long left = size; left > 0; left -= CHUNK_BYTES) {
        room.take(cost(Math.min(left, CHUNK_BYTES)));
        ByteStreams.limit(content, CHUNK_BYTES).transferTo(file);
      }
    }
    return path;
  }

  Path addHardLink(Name name, Name target) throws IOException {
    Path existing =
        (target.isRoot() ? Optional.<Path>empty() : locate(target))
            .filter(path -> Files.exists(path, NOFOLLOW_LINKS))
            .orElseThrow(() ->
                new IOException(
                    "it links to " + quote(target.toString()) + ", which is not in the image"));
    Path path = place(name);
    remove(path, _ -> false);
    return Files.createLink(path, existing);
  }

  Path addSymbolicLink(Name name, String target) throws IOException {
    Path path = place(name);
    try (Fd parent = parentOf(name)) {
      vacate(path);
      parent.addSymbolicLink(name.last(), target);
    }
    return path;
  }

  Path addPipe(Name name) throws IOException {
    Path path = place(name);
    try (Fd parent = parentOf(name)) {
      vacate(path);
      parent.addPipe(name.last());
    }
    return path;
  }

  /** An id that no sandbox has becomes nobody's. A node with one id leaves everything root's. */
  void own(Path path, long uid, long gid, int mode) throws IOException {
    if (IdRange.areAvailable()) {
      Files.setAttribute(path, "unix:uid", uid >>> 16 == 0 ? (int) uid : NOBODY, NOFOLLOW_LINKS);
      Files.setAttribute(path, "unix:gid", gid >>> 16 == 0 ? (int) gid : NOBODY, NOFOLLOW_LINKS);
    }
    if (!Files.isSymbolicLink(path)) {
      Files.setAttribute(path, "unix:mode", mode & 07777);
    }
  }

  /** Removes all at and under a path, but for the inodes to keep and the folders that hold them. */
  void remove(Path path, LongPredicate keep) throws IOException {
    room.take(0); // Whiteouts take no room, and may take any time.
    if (!Files.exists(path, NOFOLLOW_LINKS)) {
      return;
    }
    Map<String, Object> file =
        Files.readAttributes(path, "unix:ino,nlink,size,isDirectory,isRegularFile", NOFOLLOW_LINKS);
    boolean folder = Objects.equals(file.get("isDirectory"), true);
    if ((folder && !empty(path, keep)) || keep.test((Long) requireNonNull(file.get("ino")))) {
      return;
    }
    Files.delete(path);
    if (folder || Objects.equals(file.get("nlink"), 1)) {
      room.giveBack(
          cost(
              Objects.equals(file.get("isRegularFile"), true)
                  ? (Long) requireNonNull(file.get("size"))
                  : 0));
    }
  }

  /** Removes what is in a folder in the same way, and says whether all of it has gone. */
  boolean empty(Path folder, LongPredicate keep) throws IOException {
    boolean emptied = true;
    try (var children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        remove(child, keep);
        emptied &= !Files.exists(child, NOFOLLOW_LINKS);
      }
    }
    return emptied;
  }

  private Path place(Name name) throws IOException {
    Optional<Path> path = locate(name);
    if (path.isEmpty()) {
      ensureFolder(name.parent());
      path = locate(name);
    }
    return path.orElseThrow(() -> new IOException("its path is too long"));
  }

  /** Call it before vacating the name: the way to its folder may lead through what is there now. */
  private Fd parentOf(Name name) {
    return root.find(name.parent().toString()).orElseThrow();
  }

  private Path vacate(Path path) throws IOException {
    remove(path, _ -> false);
    room.take(cost(0));
    return path;
  }

  private static long cost(long size) {
    return Math.max(1, Math.ceilDiv(size, Volume.BYTES_PER_FILE)) * Volume.BYTES_PER_FILE;
  }

  @Override
  public void close() {
    root.close();
  }
}
