package dev.postern.node.file;

import dev.postern.node.sandbox.linux.Errno;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.RawPath;
import dev.postern.node.sandbox.linux.Stat;
import dev.postern.node.sandbox.linux.Tree;
import java.util.Optional;

/**
 * Where an upload goes, once links are followed and missing folders are made.
 *
 * @param old the file that it will replace
 */
record Destination(Fd folder, RawPath name, Optional<Stat> old) implements AutoCloseable {
  private static final int MAX_LINKS = 40;

  static Destination of(Tree tree, RawPath start) throws Errno {
    RawPath path = start;
    for (int links = 0; links <= MAX_LINKS; links++) {
      RawPath name = path.name();
      Fd folder = folder(tree, path.parent());
      boolean kept = false;
      try {
        Optional<Stat> old = existing(tree, folder, name);
        if (old.isPresent() && old.get().isLink()) {
          path = path.parent().resolve(tree.readLink(folder, name));
          continue;
        }
        if (old.isPresent()) {
          Refusals.requireFile(old.get());
          // A rename asks only for rights to the folder.
          tree.requireWritable(folder, name);
        }
        kept = true;
        return new Destination(folder, name, old);
      } finally {
        if (!kept) {
          folder.close();
        }
      }
    }
    throw new Errno(Errno.ELOOP);
  }

  private static Optional<Stat> existing(Tree tree, Fd folder, RawPath name) throws Errno {
    if (name.bytes().equals("..")) {
      throw new Errno(Errno.EISDIR);
    }
    try {
      return Optional.of(tree.stat(folder, name));
    } catch (Errno e) {
      rethrowUnless(Errno.ENOENT, e);
      return Optional.empty();
    }
  }

  private static Fd folder(Tree tree, RawPath path) throws Errno {
    try {
      return tree.find(path);
    } catch (Errno e) {
      rethrowUnless(Errno.ENOENT, e);
    }
    try (Fd parent = folder(tree, path.parent())) {
      tree.createFolder(parent, path.name());
    } catch (Errno e) {
      rethrowUnless(Errno.EEXIST, e);
    }
    return tree.find(path);
  }

  private static void rethrowUnless(int expected, Errno e) throws Errno {
    if (e.number() != expected) {
      throw e;
    }
  }

  @Override
  public void close() {
    folder.close();
  }
}
