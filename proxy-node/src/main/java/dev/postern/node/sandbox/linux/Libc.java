package dev.postern.node.sandbox.linux;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;

/** The C library, mapped directly so that it also works in a native executable. */
final class Libc {
  // The numbers in this package are the same on x86-64 and on Arm.
  static final int O_CLOEXEC = 0x80000;
  static final int O_NONBLOCK = 0x800;
  static final int O_PATH = 0x200000;
  static final int AT_FDCWD = -100;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int SIGKILL = 9;

  static {
    Native.register(Libc.class, Platform.C_LIBRARY_NAME);
  }

  private Libc() {}

  /** Returns the result of the call just made, or throws its {@code errno}. */
  static int check(long result, String doing) throws IOException {
    if (result < 0) {
      throw new IOException(doing + " failed: " + strerror(errno()));
    }
    return (int) result;
  }

  static int errno() {
    return Native.getLastError();
  }

  static native String strerror(int errno);

  static native int open(String path, int flags);

  static native int close(int fd);

  static native int pipe2(int[] fds, int flags);

  static native int fchmod(int fd, int mode);

  static native long read(int fd, byte[] buffer, long count);

  static native long write(int fd, byte[] buffer, long count);

  static native long pread(int fd, byte[] buffer, long count, long offset);

  static native int fchown(int fd, int uid, int gid);

  static native int statx(int folder, byte[] path, int flags, int mask, byte[] result);

  static native long readlinkat(int folder, byte[] path, byte[] buffer, long count);

  static native int mkdirat(int folder, byte[] path, int mode);

  static native int renameat(int folder, byte[] path, int toFolder, byte[] to);

  static native int unlinkat(int folder, byte[] path, int flags);

  static native int setfsuid(int uid);

  static native int setfsgid(int gid);

  static native int getegid();

  static native int getgroups(int count, int[] groups);

  static native int statfs(String path, long[] result);

  static native int statvfs(String path, long[] result);

  static native int ioctl(int fd, long request, int[] result);

  static native int poll(long[] fds, long count, int timeoutMillis);

  static native int kill(int pid, int signal);

  static native int waitpid(int pid, int[] status, int options);

  static native int prctl(int option, long a, long b, long c, long d);

  static native int setns(int fd, int type);

  static native int unshare(int flags);

  static native int chdir(String path);

  static native int symlinkat(byte[] target, int folder, byte[] name);

  static native int mkfifoat(int folder, byte[] name, int mode);

  static native int mount(String source, String target, String type, long flags, String options);

  static native int socket(int family, int type, int protocol);

  static native int setsockopt(int fd, int level, int option, int[] value, int length);

  static native int bind(int fd, byte[] address, int length);

  static native int listen(int fd, int backlog);

  // For the calls that older C libraries have no function for.

  static native long syscall(long number, long a, long b, long c, long d);

  static native long syscall(long number, long count, int[] values);

  static native long syscall(long number, long fd, byte[] bytes, long a, long b);

  static native long syscall(long number, long fd, String path, long flags);

  static native long syscall(long number, long fd, byte[] path, long[] how, long size);

  static native long syscall(long number, long fd, String path, long flags, long[] how, long size);

  static native long syscall(long number, long fd, String path, long toFd, String to, long flags);
}
