package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/**
 * A folder of files that the node lays over a snapshot. No sandbox can write to it, so unlike the
 * sandbox's own files it holds no link that the node could be led along.
 */
record Layer(Path dir, GuestFiles snapshot) {
  static final String OPEN_TO_ALL = "rwxr-xr-x";

  void add(String path, String text) throws IOException {
    add(path, text.getBytes(UTF_8));
  }

  /** Adds a file where the snapshot's links lead that path, so that it hides none of them. */
  Path add(String path, byte[] content) throws IOException {
    Path file = dir;
    for (Path name : locate(Path.of(path))) {
      file = permit(Files.createDirectories(file), OPEN_TO_ALL).resolve(name);
    }
    return permit(Files.write(file, content), "rw-r--r--");
  }

  private Path locate(Path path) throws IOException {
    Optional<Path> existing = snapshot.locate(path);
    Path parent = path.getParent();
    if (existing.isEmpty() && parent != null) {
      return locate(parent).resolve(path.getFileName());
    }
    return existing.orElseThrow(() -> new IOException("openat2 failed on the snapshot"));
  }

  /** Takes a file or folder out of a captured layer, which nothing else is changing. */
  static void remove(GuestFiles layer, Path path) throws IOException {
    Optional<Path> folder = layer.locate(requireNonNull(path.getParent()));
    if (folder.isPresent()) {
      Programs.erase(layer.root().resolve(folder.get()).resolve(path.getFileName()));
    }
  }

  /** Sets a file's permissions, whatever the node's umask. */
  static Path permit(Path file, String permissions) throws IOException {
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
  }
}
