package dev.postern.node.sandbox;

import static java.util.Objects.requireNonNull;

import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.Overlay;
import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A snapshot on this node. Once it is made it never changes, and its files have the owners that a
 * sandbox sees.
 *
 * @param top all of its files; or, if a link beside it names a base, how they differ from that
 */
public record SnapshotFiles(Path top) {
  private static final String TOP = "files";
  private static final String BASE = "base";

  /** Where sandboxes get any snapshot but the built-in one. */
  public interface Source {
    /** May take as long as a download. */
    SnapshotFiles obtain(UUID id) throws IOException;
  }

  /** The one that is stored in this folder. */
  public static SnapshotFiles in(Path dir) {
    return new SnapshotFiles(dir.resolve(TOP));
  }

  /** An empty one, to be filled. */
  public static SnapshotFiles create(Path dir) throws IOException {
    Layer.permit(Files.createDirectories(in(dir).top), Layer.OPEN_TO_ALL);
    return in(dir);
  }

  /** Whether it has a folder of its own in the node's state, as all but the built-in one do. */
  public boolean isStored() {
    return top.endsWith(TOP);
  }

  public Optional<SnapshotFiles> base() throws IOException {
    Path link = top.resolveSibling(BASE);
    try {
      return Optional.of(
          new SnapshotFiles(link.resolveSibling(Files.readSymbolicLink(link)).normalize()));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  /** The topmost first. */
  public List<Path> layers() throws IOException {
    var layers = new ArrayList<>(List.of(top));
    for (var below = base(); below.isPresent(); below = below.get().base()) {
      layers.add(below.get().top);
    }
    return layers;
  }

  /** Its root folder, with the layers merged. */
  public Fd open() throws IOException {
    return base().isEmpty() ? Fd.open(top) : Overlay.view(layers());
  }

  public long measure() throws IOException {
    try (Fd root = open()) {
      return DiskUsage.ofTree(root.path().resolve("."));
    }
  }

  // The rest is for one that is still being made, or is being erased.

  public void layOver(SnapshotFiles base) throws IOException {
    Files.createSymbolicLink(
        top.resolveSibling(BASE), requireNonNull(top.getParent()).relativize(base.top));
  }

  public void forgetBase() throws IOException {
    Files.deleteIfExists(top.resolveSibling(BASE));
  }

  public void clear() throws IOException {
    Programs.erase(top);
    forgetBase();
    create(requireNonNull(top.getParent()));
  }

  public void replaceWith(SnapshotFiles flat) throws IOException {
    clear();
    Files.move(flat.top, top, StandardCopyOption.ATOMIC_MOVE);
  }
}
