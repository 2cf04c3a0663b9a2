package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A sandbox's root file system, mounted in a mount namespace made for the purpose. The node's own
 * mount table never holds it, so no failure can leave a mount behind.
 *
 * @param layers read-only, the topmost first
 * @param dir holds the folders {@code upper}, which takes the sandbox's changes, and {@code work}
 */
public record Overlay(List<Path> layers, Path dir) {
  /**
   * Where the file system is, in that namespace alone, on top of the tmpfs that its layers are
   * gathered in. This folder exists on every node, which runc's exec requires; runc has no other
   * use for it; and the sandbox's root user can reach it, which may not be true of the node's
   * state.
   */
  public static final Path ROOT = Path.of("/sys/bus");

  private static final int CLONE_NEWNS = 0x20000;
  private static final long MS_NODEV = 0x4;
  private static final long MS_BIND = 0x1000;
  private static final long MS_REC = 0x4000;
  private static final long MS_SLAVE = 0x80000;
  private static final long OPEN_TREE = 428;
  private static final long MOVE_MOUNT = 429;
  private static final long MOUNT_SETATTR = 442;
  private static final long OPEN_TREE_CLONE = 0x1;
  private static final long MOVE_MOUNT_F_EMPTY_PATH = 0x4;
  private static final long AT_EMPTY_PATH = 0x1000;
  private static final long MOUNT_ATTR_IDMAP = 0x100000;

  /** Mounts it for the user namespace with these ids, and returns the mount namespace. */
  public Fd mount(Path userNamespace, IdRange ids) throws IOException {
    var namespace = new AtomicReference<Fd>();
    try (Fd user = Fd.open(userNamespace)) {
      Task.run(() -> {
        check(Libc.unshare(CLONE_NEWNS), "making a mount namespace");
        check(Libc.mount("", "/", "", MS_REC | MS_SLAVE, ""), "making mounts private");
        assemble(user, ids);
        namespace.set(Fd.open(Path.of("/proc/thread-self/ns/mnt")));
      });
    }
    return requireNonNull(namespace.get());
  }

  /** The sandbox can read the mount's options, so they hold relative names and no node's path. */
  private void assemble(Fd user, IdRange ids) throws IOException {
    check(Libc.mount("stage", ROOT.toString(), "tmpfs", 0, ""), "mounting a tmpfs");
    check(Libc.chdir(ROOT.toString()), "entering the tmpfs");
    var lower = new ArrayList<String>();
    for (Path layer : layers) {
      String name = "layer" + lower.size();
      lower.add(name);
      if (ids.isSingle()) {
        bind(layer, name);
      } else {
        bindMapped(layer, name, user);
      }
    }
    bind(dir, "own");
    String options =
        "lowerdir=%s,upperdir=own/upper,workdir=own/work%s"
            .formatted(String.join(":", lower), ids.isSingle() ? ",userxattr" : "");
    check(
        Libc.mount("overlay", ROOT.toString(), "overlay", MS_NODEV, options),
        "mounting an overlay file system");
  }

  private static void bind(Path source, String name) throws IOException {
    check(Libc.mount(source.toString(), mountPoint(name), "", MS_BIND, ""), "binding a layer");
  }

  /** Shows root's files as the sandbox's root's, so that all sandboxes share one copy. */
  private static void bindMapped(Path source, String name, Fd user) throws IOException {
    long flags = OPEN_TREE_CLONE | Libc.O_CLOEXEC;
    long clone = Libc.syscall(OPEN_TREE, Libc.AT_FDCWD, source.toString(), flags);
    try (var tree = new Fd(check(clone, "opening a layer"))) {
      long[] attributes = {MOUNT_ATTR_IDMAP, 0, 0, user.number()};
      long size = (long) attributes.length * Long.BYTES;
      check(
          Libc.syscall(MOUNT_SETATTR, tree.number(), "", AT_EMPTY_PATH, attributes, size),
          "making an id-mapped mount");
      String target = mountPoint(name);
      check(
          Libc.syscall(
              MOVE_MOUNT, tree.number(), "", Libc.AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH),
          "attaching a layer");
    }
  }

  private static String mountPoint(String name) throws IOException {
    return Files.createDirectory(ROOT.resolve(name)).toString();
  }
}
