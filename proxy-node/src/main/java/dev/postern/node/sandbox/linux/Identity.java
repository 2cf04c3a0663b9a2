package dev.postern.node.sandbox.linux;

import static com.google.common.base.Preconditions.checkState;

import com.sun.jna.Platform;
import java.util.List;
import java.util.function.LongSupplier;

/** A sandbox's user, in the node's ids. A platform thread takes it on for one kernel call. */
public final class Identity {
  /** The C library's setgroups would change every thread. */
  private static final long SETGROUPS = Platform.isARM() ? 159 : 116;

  private static final int PR_SET_SECUREBITS = 28;
  private static final int SECBIT_NO_SETUID_FIXUP = 1 << 2;
  private static final int[] NODE_GROUPS = nodeGroups();

  private final IdRange ids;
  private final int uid;
  private final int gid;
  private final int[] groups;

  /** Takes the ids as the sandbox sees them. */
  public Identity(IdRange ids, int uid, int gid, List<Integer> groups) {
    this.ids = ids;
    this.uid = ids.first() + uid;
    this.gid = ids.first() + gid;
    this.groups = groups.stream().mapToInt(group -> ids.first() + group).toArray();
  }

  /**
   * Makes one call of {@link Libc}, and nothing else: a class loaded meanwhile could be unreadable,
   * and a thread started meanwhile would stay this user.
   */
  int call(LongSupplier kernel) throws Errno {
    if (ids.isSingle()) {
      return Errno.check(kernel.getAsLong());
    }
    checkState(!Thread.currentThread().isVirtual(), "a virtual thread shares its ids");
    // Leaving uid 0 drops the capabilities over files, which the sandbox's root has too.
    boolean root = uid == ids.first();
    long result;
    int errno;
    try {
      checkState(!root || keepCapabilities(true), "the node lacks CAP_SETPCAP");
      checkState(become(uid, gid, groups), "the node lacks CAP_SETUID or CAP_SETGID");
      result = kernel.getAsLong();
      errno = Libc.errno();
    } finally {
      checkState(become(0, Libc.getegid(), NODE_GROUPS) && (!root || keepCapabilities(false)));
    }
    if (result < 0) {
      throw new Errno(errno);
    }
    return (int) result;
  }

  /**
   * The same, for a call that follows no link of the sandbox's and changes nothing. Root may read
   * all that the node may, so there the change of user, a dozen more calls, is left out.
   */
  int look(LongSupplier kernel) throws Errno {
    return uid == ids.first() ? Errno.check(kernel.getAsLong()) : call(kernel);
  }

  private static boolean keepCapabilities(boolean keep) {
    return Libc.prctl(PR_SET_SECUREBITS, keep ? SECBIT_NO_SETUID_FIXUP : 0, 0, 0, 0) == 0;
  }

  /** These calls report no failure, but give the current id when asked for an invalid one. */
  private static boolean become(int uid, int gid, int[] groups) {
    Libc.setfsgid(gid);
    Libc.setfsuid(uid);
    return Libc.syscall(SETGROUPS, groups.length, groups) == 0
        && Libc.setfsgid(-1) == gid
        && Libc.setfsuid(-1) == uid;
  }

  private static int[] nodeGroups() {
    int[] groups = new int[Libc.getgroups(0, new int[1])];
    Libc.getgroups(groups.length, groups);
    return groups;
  }
}
