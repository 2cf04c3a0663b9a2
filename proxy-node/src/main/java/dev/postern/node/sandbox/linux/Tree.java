package dev.postern.node.sandbox.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.function.LongSupplier;

/**
 * A sandbox's root file system, with the rights of one of its users. A path is resolved once, by
 * the kernel, under the root and on its mount; all else takes a descriptor and a single name. So no
 * link leads outside, whenever it is made.
 *
 * <p>To find a file is not to open it, which for a pipe or a device would have effects.
 */
public final class Tree implements AutoCloseable {
  private static final long FACCESSAT2 = 439;
  private static final long RESOLVE_NO_SYMLINKS = 0x04;
  private static final long RESOLVE_BENEATH = 0x08;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_EACCESS = 0x200;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int W_OK = 2;
  private static final int O_WRONLY_CREAT_EXCL = 0xc1;
  private static final int PATH_MAX = 4096;

  private final Fd root;
  private final Identity user;

  /** Takes ownership of {@code root}. */
  public Tree(Fd root, Identity user) {
    this.root = root;
    this.user = user;
  }

  /** Follows links as the sandbox's processes would. */
  public Fd find(RawPath path) throws Errno {
    for (int tries = 1; ; tries++) {
      try {
        return new Fd(user.call(open(root.number(), path, Libc.O_PATH, 0, Fd.RESOLVE_INSIDE)));
      } catch (Errno e) {
        // The kernel gives up on ".." if anything at all was renamed meanwhile.
        if (e.number() != Libc.EAGAIN || tries == Fd.MAX_TRIES) {
          throw e;
        }
      }
    }
  }

  /** Refuses a link, and another mount. */
  public Fd find(Fd folder, RawPath name) throws Errno {
    long resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | Fd.RESOLVE_NO_XDEV;
    return new Fd(user.look(open(folder.number(), name, Libc.O_PATH, 0, resolve)));
  }

  /** What has been found needs no more rights, so this spares the change of user. */
  public Stat stat(Fd found) throws Errno {
    byte[] statx = new byte[Stat.STATX_BYTES];
    Errno.check(
        Libc.statx(
            found.number(), RawPath.EMPTY.terminated(), AT_EMPTY_PATH, STATX_BASIC_STATS, statx));
    return Stat.of(statx);
  }

  /** Of a link, this is the link's own. */
  public Stat stat(Fd folder, RawPath name) throws Errno {
    byte[] path = name.terminated();
    byte[] statx = new byte[Stat.STATX_BYTES];
    int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
    user.look(() -> Libc.statx(folder.number(), path, flags, STATX_BASIC_STATS, statx));
    return Stat.of(statx);
  }

  /** Opens what the caller has seen to be a file or a folder. It waits for no one's lease. */
  public OpenFile read(Fd found) throws Errno {
    var path = new RawPath("/proc/self/fd/" + found.number());
    return new OpenFile(new Fd(user.look(open(Libc.AT_FDCWD, path, Libc.O_NONBLOCK, 0, 0))));
  }

  public RawPath readLink(Fd folder, RawPath name) throws Errno {
    byte[] path = name.terminated();
    byte[] link = new byte[PATH_MAX];
    int length = user.call(() -> Libc.readlinkat(folder.number(), path, link, link.length));
    return new RawPath(new String(link, 0, length, ISO_8859_1));
  }

  public void requireWritable(Fd folder, RawPath name) throws Errno {
    byte[] path = name.terminated();
    int flags = AT_EACCESS | AT_SYMLINK_NOFOLLOW;
    user.call(() -> Libc.syscall(FACCESSAT2, folder.number(), path, W_OK, flags));
  }

  /** A new file, which only its owner can use. */
  public OpenFile create(Fd folder, RawPath name) throws Errno {
    return new OpenFile(
        new Fd(user.call(open(folder.number(), name, O_WRONLY_CREAT_EXCL, 0600, RESOLVE_BENEATH))));
  }

  /**
   * Its mode is 755 whatever the node's umask, and it keeps a set-group-id bit that it inherits.
   */
  public void createFolder(Fd folder, RawPath name) throws Errno {
    byte[] path = name.terminated();
    user.call(() -> Libc.mkdirat(folder.number(), path, 0755));
    try (Fd made = find(folder, name)) {
      Stat stat = stat(made);
      if (stat.isFolder() && (stat.mode() & 0755) != 0755) {
        try (OpenFile open = read(made)) {
          int mode = (stat.mode() & 02000) | 0755;
          user.call(() -> Libc.fchmod(open.fd().number(), mode));
        }
      }
    }
  }

  public void rename(Fd folder, RawPath name, RawPath newName) throws Errno {
    byte[] from = name.terminated();
    byte[] to = newName.terminated();
    user.call(() -> Libc.renameat(folder.number(), from, folder.number(), to));
  }

  public void delete(Fd folder, RawPath name) throws Errno {
    byte[] path = name.terminated();
    user.call(() -> Libc.unlinkat(folder.number(), path, 0));
  }

  private static LongSupplier open(int folder, RawPath name, long flags, long mode, long resolve) {
    byte[] path = name.terminated();
    long[] how = {flags | Libc.O_CLOEXEC, mode, resolve};
    long size = (long) how.length * Long.BYTES;
    return () -> Libc.syscall(Fd.OPENAT2, folder, path, how, size);
  }

  @Override
  public void close() {
    root.close();
  }
}
