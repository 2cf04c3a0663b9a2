package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.Fd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads a sandbox's or a snapshot's files. No link there can lead to a file of the node. */
record GuestFiles(Path root) {
  private static final int MAX_BYTES = 4 << 20;

  private interface Reader<T> {
    Optional<T> read(Path file) throws IOException;
  }

  /** The first 4 MiB of a regular file. A pipe, which could block for ever, counts as missing. */
  Optional<byte[]> read(String path) throws IOException {
    return visit(
        path,
        file -> {
          if (!Files.isRegularFile(file)) {
            return Optional.empty();
          }
          try (var content = Files.newInputStream(file)) {
            return Optional.of(content.readNBytes(MAX_BYTES));
          }
        });
  }

  boolean isDirectory(String path) throws IOException {
    return visit(path, file -> Optional.of(Files.isDirectory(file))).orElse(false);
  }

  /** Where an absolute path leads, relative to the root, if it exists. */
  Optional<Path> locate(Path path) throws IOException {
    return visit(
        path.toString(), file -> Optional.of(root.relativize(Files.readSymbolicLink(file))));
  }

  private <T> Optional<T> visit(String path, Reader<T> reader) throws IOException {
    try (Fd top = Fd.open(root)) {
      Optional<Fd> found = top.find(path);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      try (Fd file = found.get()) {
        return reader.read(file.path());
      }
    }
  }
}
