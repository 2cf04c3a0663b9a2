package dev.postern.node.snapshot.image;

import static dev.postern.policy.InvalidInput.quote;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;

/**
 * Applies an image's layers to a rootfs, lowest first. Device nodes and extended attributes are
 * left out: an overlay would take some of them for its own marks.
 */
final class Unpacker {
  private static final int MAX_ENTRIES = 2_000_000;
  private static final String WHITEOUT = ".wh.";
  private static final String OPAQUE = ".wh..wh..opq";

  private final Rootfs rootfs;

  /** The inodes of the current layer, whose whiteouts hide only what lower layers made. */
  private final LongObjectMap<Boolean> written = new LongObjectHashMap<>(1 << 10, 0.8f);

  private int entries;

  Unpacker(Rootfs rootfs) {
    this.rootfs = rootfs;
  }

  void apply(Archive layer) throws IOException {
    written.clear();
    for (var next = layer.next(); next.isPresent(); next = layer.next()) {
      if (++entries > MAX_ENTRIES) {
        throw new IOException("the image's layers have over " + MAX_ENTRIES + " entries");
      }
      try {
        apply(next.get(), layer);
      } catch (IOException e) {
        // A FileSystemException's message has the node's path.
        String why =
            e instanceof FileSystemException named
                ? requireNonNullElse(named.getReason(), "it can't be made")
                : e.getMessage();
        throw new IOException("unpacking " + quote(next.get().getName()) + " failed: " + why, e);
      }
    }
  }

  /** Adds the folders that programs count on, and that an image may lack. */
  void finish(String workDir) throws IOException {
    Name tmp = Name.ROOT.resolve("tmp");
    if (!Files.exists(rootfs.locate(tmp).orElseThrow(), NOFOLLOW_LINKS)) {
      rootfs.own(rootfs.addFolder(tmp), 0, 0, 01777);
    }
    rootfs.ensureFolder(Name.ROOT.resolve(workDir));
  }

  private void apply(TarArchiveEntry entry, InputStream content) throws IOException {
    Name name = Name.ROOT.resolve(entry.getName());
    if (name.isRoot() || entry.isCharacterDevice() || entry.isBlockDevice()) {
      return;
    }
    if (name.last().startsWith(WHITEOUT)) {
      hide(name);
      return;
    }
    Path path = add(name, entry, content);
    if (!entry.isLink()) {
      rootfs.own(path, entry.getLongUserId(), entry.getLongGroupId(), entry.getMode());
    }
    written.put((long) Files.getAttribute(path, "unix:ino", NOFOLLOW_LINKS), Boolean.TRUE);
  }

  private Path add(Name name, TarArchiveEntry entry, InputStream content) throws IOException {
    if (entry.isSymbolicLink()) {
      name.parent().resolve(entry.getLinkName()); // It throws if the link leaves the root.
      return rootfs.addSymbolicLink(name, entry.getLinkName());
    }
    if (entry.isLink()) {
      return rootfs.addHardLink(name, Name.ROOT.resolve(entry.getLinkName()));
    }
    if (entry.isFIFO()) {
      return rootfs.addPipe(name);
    }
    if (entry.isDirectory()) {
      return rootfs.addFolder(name);
    }
    return Files.setLastModifiedTime(
        rootfs.addFile(name, entry.getRealSize(), content), entry.getLastModifiedTime());
  }

  private void hide(Name whiteout) throws IOException {
    if (whiteout.last().equals(OPAQUE)) {
      rootfs.ensureFolder(whiteout.parent());
      rootfs.empty(rootfs.folder(whiteout.parent()).orElseThrow(), written::containsKey);
      return;
    }
    String hidden = whiteout.last().substring(WHITEOUT.length());
    if (hidden.matches("\\.{0,2}")) {
      throw new IOException("it is a whiteout of no file");
    }
    Optional<Path> path = rootfs.locate(whiteout.parent().resolve(hidden));
    if (path.isPresent()) {
      rootfs.remove(path.get(), written::containsKey);
    }
  }
}
