package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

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

  private interface Mounting {
    Fd run() throws IOException;
  }

  /** The extended attribute by which an overlay marks a folder as {@code opaque}, for example. */
  public static String mark(String name) {
    return (IdRange.areAvailable() ? "trusted" : "user") + ".overlay." + name;
  }

  /** Whether a file is on an overlay, and so on a disk and not in memory. */
  public static boolean holds(Path file) {
    long[] stat = new long[16]; // struct statfs, which starts with the type
    return Libc.statfs(file.toString(), stat) == 0 && stat[0] == 0x794c7630;
  }

  /** Mounts it for the user namespace with these ids, and returns the mount namespace. */
  public Fd mount(Path userNamespace, IdRange ids) throws IOException {
    try (Fd user = Fd.open(userNamespace)) {
      return staged(() -> {
        for (int i = 0; i < layers.size(); i++) {
          if (ids.isSingle()) {
            bind(layers.get(i), layer(i));
          } else {
            bindMapped(layers.get(i), layer(i), user);
          }
        }
        bind(dir, "own");
        merge(layers.size(), ",upperdir=own/upper,workdir=own/work");
        return Fd.open(Path.of("/proc/thread-self/ns/mnt"));
      });
    }
  }

  /** The root of two or more layers, merged and read-only. The mount ends when it is closed. */
  public static Fd view(List<Path> layers) throws IOException {
    return staged(() -> {
      for (int i = 0; i < layers.size(); i++) {
        bind(layers.get(i), layer(i));
      }
      merge(layers.size(), "");
      return detach(ROOT);
    });
  }

  /** Runs in a new mount namespace, in an empty folder. */
  private static Fd staged(Mounting mounting) throws IOException {
    var result = new AtomicReference<Fd>();
    Task.run(() -> {
      check(Libc.unshare(CLONE_NEWNS), "making a mount namespace");
      check(Libc.mount("", "/", "", MS_REC | MS_SLAVE, ""), "making mounts private");
      check(Libc.mount("stage", ROOT.toString(), "tmpfs", 0, ""), "mounting a tmpfs");
      check(Libc.chdir(ROOT.toString()), "entering the tmpfs");
      result.set(mounting.run());
    });
    return requireNonNull(result.get());
  }

  /**
   * The sandbox can read the mount's options, so they hold relative names and no node's path.
   * Without metacopy, a changed file is whole in {@code upper}.
   */
  private static void merge(int layerCount, String more) throws IOException {
    String lower = IntStream.range(0, layerCount).mapToObj(Overlay::layer).collect(joining(":"));
    String options =
        "lowerdir=" + lower + more + (IdRange.areAvailable() ? ",metacopy=off" : ",userxattr");
    check(
        Libc.mount("overlay", ROOT.toString(), "overlay", MS_NODEV, options),
        "mounting an overlay file system");
  }

  private static String layer(int index) {
    return "layer" + index;
  }

  private static Fd detach(Path source) throws IOException {
    long flags = OPEN_TREE_CLONE | Libc.O_CLOEXEC;
    return new Fd(
        check(Libc.syscall(OPEN_TREE, Libc.AT_FDCWD, source.toString(), flags), "opening a layer"));
  }

  private static void bind(Path source, String name) throws IOException {
    check(Libc.mount(source.toString(), mountPoint(name), "", MS_BIND, ""), "binding a layer");
  }

  /** Shows root's files as the sandbox's root's, so that all sandboxes share one copy. */
  private static void bindMapped(Path source, String name, Fd user) throws IOException {
    try (Fd tree = detach(source)) {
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
