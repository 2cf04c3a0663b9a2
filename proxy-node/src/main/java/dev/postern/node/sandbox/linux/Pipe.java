package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import com.google.protobuf.ByteString;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/**
 * The node's end of a pipe or a terminal. It never blocks. The node keeps no other end of a pipe: a
 * new process opens its own.
 */
public record Pipe(Fd fd) implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final long FIONREAD = 0x541B;
  private static final long TIOCSWINSZ = 0x5414;

  public static Pipe toRead() throws IOException {
    return open(0);
  }

  public static Pipe toWrite() throws IOException {
    return open(1);
  }

  private static Pipe open(int keptEnd) throws IOException {
    int[] ends = new int[2];
    check(Libc.pipe2(ends, Libc.O_CLOEXEC | Libc.O_NONBLOCK), "making a pipe");
    Libc.close(ends[1 - keptEnd]);
    Libc.fchmod(ends[keptEnd], 0666); // So that any user can open it again as /dev/stdout.
    return new Pipe(new Fd(ends[keptEnd]));
  }

  /** What a new process opens to get the other end. */
  public File otherEnd() {
    return fd.path().toFile();
  }

  /** The next chunk of what is there now, perhaps none. Empty once every writer has gone. */
  public Optional<byte[]> read() {
    int[] waiting = new int[1];
    Libc.ioctl(fd.number(), FIONREAD, waiting);
    byte[] chunk = new byte[Math.clamp(waiting[0], 256, CHUNK_BYTES)];
    long length = Libc.read(fd.number(), chunk, chunk.length);
    if (length > 0) {
      return Optional.of(length == chunk.length ? chunk : Arrays.copyOf(chunk, (int) length));
    }
    return length < 0 && Libc.errno() == Libc.EAGAIN ? Optional.of(new byte[0]) : Optional.empty();
  }

  /** How many of the first bytes there was room for, or -1 if every reader has gone. */
  public int write(ByteString bytes) {
    byte[] chunk = bytes.substring(0, Math.min(bytes.size(), CHUNK_BYTES)).toByteArray();
    long written = Libc.write(fd.number(), chunk, chunk.length);
    return written < 0 && Libc.errno() == Libc.EAGAIN ? 0 : (int) written;
  }

  /** Does nothing unless it is a terminal. */
  public void resize(int columns, int rows) {
    Libc.ioctl(fd.number(), TIOCSWINSZ, new int[] {columns << 16 | rows, 0});
  }

  @Override
  public void close() {
    fd.close();
  }
}
