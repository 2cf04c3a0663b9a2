package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** An open file descriptor. Its one owner closes it, once. */
public record Fd(int number) implements AutoCloseable {
  static final long OPENAT2 = 437;
  static final long RESOLVE_NO_XDEV = 0x01;
  private static final long RESOLVE_NO_MAGICLINKS = 0x02;
  private static final long RESOLVE_IN_ROOT = 0x10;
  static final long RESOLVE_INSIDE = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS | RESOLVE_NO_XDEV;
  static final int MAX_TRIES = 1000;
  private static final long POLLIN = 1;
  private static final long POLLOUT = 4;

  public static Fd open(Path path) throws IOException {
    return new Fd(check(Libc.open(path.toString(), Libc.O_CLOEXEC), "opening " + path));
  }

  /**
   * Finds a file as a process would whose root is this folder, without opening it. Whatever links
   * lie on the way, the result is under this folder and on the same mount.
   */
  public Optional<Fd> find(String path) {
    long[] how = {Libc.O_PATH | Libc.O_CLOEXEC, 0, RESOLVE_INSIDE};
    long found;
    int tries = 0;
    do { // The kernel gives up on ".." if anything at all was renamed or mounted meanwhile.
      found =
          Libc.syscall(
              OPENAT2, number, RawPath.of(path).terminated(), how, (long) how.length * Long.BYTES);
    } while (found < 0 && Libc.errno() == Libc.EAGAIN && ++tries < MAX_TRIES);
    return found < 0 ? Optional.empty() : Optional.of(new Fd((int) found));
  }

  /** Makes one in this folder, with the target exactly as it is given. */
  public void addSymbolicLink(String name, String target) throws IOException {
    byte[] path = RawPath.of(name).terminated();
    check(Libc.symlinkat(RawPath.of(target).terminated(), number, path), "making a link");
  }

  public void addPipe(String name) throws IOException {
    check(Libc.mkfifoat(number, RawPath.of(name).terminated(), 0600), "making a pipe");
  }

  /** A name for the open file, which the node's child processes can use too. */
  public Path path() {
    return Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + number);
  }

  /**
   * Waits until one of these can be read or has ended, and returns all that can or have.
   *
   * @param timeoutMillis negative to wait for ever
   */
  public static List<Fd> awaitReadable(List<Fd> fds, int timeoutMillis) {
    // Each long is a struct pollfd: 32 bits of descriptor, 16 of events wanted, 16 of events seen.
    long[] polls = fds.stream().mapToLong(fd -> POLLIN << 32 | fd.number).toArray();
    while (Libc.poll(polls, polls.length, timeoutMillis) < 0) {
      if (Libc.errno() != Libc.EINTR) {
        throw new IllegalStateException("poll failed on " + Arrays.toString(polls));
      }
    }
    return IntStream.range(0, polls.length)
        .filter(i -> polls[i] >>> 48 != 0)
        .mapToObj(fds::get)
        .toList();
  }

  /** Returns when it can be written or has ended, or after that time. */
  public void awaitWritable(int timeoutMillis) {
    Libc.poll(new long[] {POLLOUT << 32 | number}, 1, timeoutMillis);
  }

  @Override
  public void close() {
    Libc.close(number);
  }
}
