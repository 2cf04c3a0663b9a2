package dev.postern.node.sandbox.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes to the disk what must be there after a power loss. */
public final class Durable {
  private Durable() {}

  /** Renames a file or folder whose content is on the disk. */
  public static void move(Path from, Path to) throws IOException {
    Files.move(from, to);
    sync(requireNonNull(to.getParent()));
  }

  /** For a few files of the node's own. */
  public static void syncTree(Path dir) throws IOException {
    try (var tree = Files.walk(dir)) {
      for (Path path : tree.toList()) {
        sync(path);
      }
    }
  }

  private static void sync(Path path) throws IOException {
    try (var file = FileChannel.open(path)) {
      file.force(true);
    }
  }
}
