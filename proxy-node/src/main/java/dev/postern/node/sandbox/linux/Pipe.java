package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Arrays;
import java.util.List;

/** The node's end of a pipe that a sandbox's processes write to. */
public record Pipe(Fd fd) implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final long FIONREAD = 0x541B;

  public static Pipe open() throws IOException {
    int[] ends = new int[2];
    check(Libc.pipe2(ends, Libc.O_CLOEXEC), "making a pipe");
    Libc.close(ends[1]); // See writer().
    Libc.fchmod(ends[0], 0666); // So that any user can open it again as /dev/stdout.
    return new Pipe(new Fd(ends[0]));
  }

  /** Gives a new process a writing end. The node itself keeps none. */
  public Redirect writer() {
    return Redirect.to(fd.path().toFile());
  }

  public int available() throws IOException {
    int[] bytes = new int[1];
    check(Libc.ioctl(fd.number(), FIONREAD, bytes), "measuring a pipe");
    return bytes[0];
  }

  /** The next chunk of what is there now, without waiting for more. */
  public byte[] read() throws IOException {
    byte[] chunk = new byte[Math.min(available(), CHUNK_BYTES)];
    int length = check(Libc.read(fd.number(), chunk, chunk.length), "reading a pipe");
    return length == chunk.length ? chunk : Arrays.copyOf(chunk, length);
  }

  /**
   * Closes the node's end. Remaining writers would die of SIGPIPE, so their output goes to a
   * process that discards it, outlives the node if need be, and ends with the last of them.
   */
  @Override
  public void close() throws IOException {
    try (fd) {
      boolean ended = !Fd.awaitReadable(List.of(fd), 0).isEmpty() && available() == 0;
      if (!ended) {
        Programs.prepare(List.of("cat")).redirectInput(fd.path().toFile()).start();
      }
    }
  }
}
