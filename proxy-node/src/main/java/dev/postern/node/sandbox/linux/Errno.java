package dev.postern.node.sandbox.linux;

import java.io.IOException;
import java.util.Locale;

/** The kernel's refusal of a call on a file. */
public final class Errno extends IOException {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EACCES = 13;
  public static final int EEXIST = 17;
  public static final int EXDEV = 18;
  public static final int ENOTDIR = 20;
  public static final int EISDIR = 21;
  public static final int ENOSPC = 28;
  public static final int ELOOP = 40;

  private final int number;

  public Errno(int number) {
    super(Libc.strerror(number).toLowerCase(Locale.ROOT));
    this.number = number;
  }

  public int number() {
    return number;
  }

  /** Returns the result of the call just made, or throws its {@code errno}. */
  static int check(long result) throws Errno {
    if (result < 0) {
      throw new Errno(Libc.errno());
    }
    return (int) result;
  }

  /** It is an answer, and a walk meets many. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
