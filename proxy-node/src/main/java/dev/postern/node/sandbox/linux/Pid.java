package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** A process, held by a descriptor that can never come to mean another one. */
public record Pid(int number, Fd fd) implements AutoCloseable {
  private static final long PIDFD_SEND_SIGNAL = 424;
  private static final long PIDFD_OPEN = 434;
  private static final int PR_SET_CHILD_SUBREAPER = 36;
  private static final int WNOHANG = 1;

  /** Makes the node the parent of what runc leaves running, so that it learns how each ends. */
  public static void adoptOrphans() throws IOException {
    check(Libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "becoming a subreaper");
  }

  public static Pid open(int number) throws IOException {
    long fd = Libc.syscall(PIDFD_OPEN, number, 0, 0, 0);
    return new Pid(number, new Fd(check(fd, "pidfd_open of process " + number)));
  }

  /** Collects a child that has ended, and gives its exit code as a shell would. */
  public static OptionalInt reap(int number) {
    int[] status = new int[1];
    if (Libc.waitpid(number, status, WNOHANG) != number) {
      return OptionalInt.empty();
    }
    int signal = status[0] & 0x7f;
    return OptionalInt.of(signal == 0 ? (status[0] >> 8) & 0xff : 128 + signal);
  }

  public Path proc(String entry) {
    return Path.of("/proc/" + number, entry);
  }

  /** Its number in its own PID namespace. Safe only until it is reaped. */
  public int innerNumber() throws IOException {
    // The sandbox chooses the process's name, in any bytes, but the kernel escapes a newline there.
    String numbers =
        Files.readAllLines(proc("status"), ISO_8859_1).stream()
            .filter(line -> line.startsWith("NSpid:"))
            .toList()
            .getLast();
    return Integer.parseInt(numbers.substring(numbers.lastIndexOf('\t') + 1));
  }

  /** Whether it has ended within that time. A negative time is for ever. */
  public boolean awaitExit(int timeoutMillis) {
    return !Fd.awaitReadable(List.of(fd), timeoutMillis).isEmpty();
  }

  public void kill() {
    Libc.syscall(PIDFD_SEND_SIGNAL, fd.number(), Libc.SIGKILL, 0, 0);
  }

  /** Kills the process group that it leads. Safe only until it is reaped. */
  public void killGroup() {
    Libc.kill(-number, Libc.SIGKILL);
  }

  @Override
  public void close() {
    fd.close();
  }
}
