package dev.postern.node.sandbox;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.proto.Exit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A process in a sandbox, and its output. It has ended when that process has, whatever it has left
 * running. One thread waits for that end, so a reader that stalls delays neither the time-out nor
 * the sandbox's stop.
 */
public final class Command implements AutoCloseable {
  private static final int KILLED = 128 + 9;

  /** Most commands are over by then, and are spared the cost of a {@link Standby}. */
  private static final int BRIEF_MILLIS = 100;

  /** The most that a pipe can hold. */
  private static final int MAX_BUFFERED_BYTES = 1 << 20;

  /** Takes a command's output. Stream 0 is stdout, and 1 is stderr. */
  public interface Reader {
    void accept(int stream, ByteString chunk) throws IOException;
  }

  private final Pid process;
  private final int pid;
  private final Stdio stdio;
  private final Sandbox sandbox;
  private final Supplier<Optional<String>> limitMet;
  private final Runnable onClose;
  private final CompletableFuture<Exit> exit = new CompletableFuture<>();
  private boolean timedOut;

  /** Takes ownership of the process. A time-out of zero is none. */
  Command(
      Pid process,
      Stdio stdio,
      Duration timeout,
      Sandbox sandbox,
      Supplier<Optional<String>> limitMet,
      Runnable onClose)
      throws IOException {
    this.process = process;
    this.stdio = stdio;
    this.sandbox = sandbox;
    this.limitMet = limitMet;
    this.onClose = onClose;
    pid = process.innerNumber();
    Thread.ofPlatform().name("command-exit").daemon().start(() -> watch(timeout));
  }

  /** Its process id inside the sandbox. */
  public int pid() {
    return pid;
  }

  private void watch(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    if (!process.awaitExit(BRIEF_MILLIS)) {
      stdio.safeguard();
    }
    while (!process.awaitExit(timeout.isZero() || timedOut ? -1 : millisUntil(deadline))) {
      if (millisUntil(deadline) == 0) {
        timedOut = true;
        kill();
      }
    }
    synchronized (this) {
      int code = Pid.reap(process.number()).orElse(KILLED); // A stopping sandbox may reap it first.
      exit.complete(Exit.newBuilder().setCode(code).setTimedOut(timedOut).build());
    }
  }

  private static int millisUntil(long deadline) {
    long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
    return Math.clamp(millis, 0, Integer.MAX_VALUE);
  }

  /** Kills its process group, unless it has ended. */
  public synchronized void kill() {
    if (!exit.isDone()) {
      process.killGroup();
    }
  }

  /** Waits until it has room for all of them. */
  public void write(ByteString bytes) throws IOException {
    stdio.write(bytes);
  }

  public void closeInput() throws IOException {
    stdio.closeInput();
  }

  public void resize(int columns, int rows) {
    stdio.resize(columns, rows);
  }

  /**
   * Passes on its output until it ends. While the reader blocks, so do the command's writes. This
   * waits in the kernel: call it on a platform thread.
   */
  public Exit follow(Reader reader) throws IOException {
    List<Pipe> outputs = stdio.outputs();
    var watched = new ArrayList<>(List.of(process.fd()));
    outputs.forEach(pipe -> watched.add(pipe.fd()));
    for (List<Fd> ready = List.of();
        !ready.contains(process.fd());
        ready = Fd.awaitReadable(watched, -1)) {
      for (int stream = 0; stream < outputs.size(); stream++) {
        Fd fd = outputs.get(stream).fd();
        if (ready.contains(fd) && pass(outputs, stream, reader) < 0) {
          watched.remove(fd);
        }
      }
    }
    // All that it wrote is in the pipes by now. Background jobs may go on writing for ever.
    for (int stream = 0; stream < outputs.size(); stream++) {
      for (int left = MAX_BUFFERED_BYTES, passed = 1; left > 0 && passed > 0; left -= passed) {
        passed = pass(outputs, stream, reader);
      }
    }
    if (exit.join().getCode() == KILLED && !sandbox.isRunning()) {
      throw sandbox.interruption();
    }
    Optional<String> limit = exit.join().getCode() == 0 ? Optional.empty() : limitMet.get();
    if (limit.isPresent()) {
      reader.accept(outputs.size() - 1, ByteString.copyFromUtf8("postern: " + limit.get() + "\n"));
    }
    return exit.join();
  }

  /** How many bytes there were, or -1 at the stream's end. */
  private static int pass(List<Pipe> outputs, int stream, Reader reader) throws IOException {
    Optional<byte[]> chunk = outputs.get(stream).read();
    if (chunk.isPresent()) {
      reader.accept(stream, UnsafeByteOperations.unsafeWrap(chunk.get()));
    }
    return chunk.map(bytes -> bytes.length).orElse(-1);
  }

  /** Kills it if it is still running. */
  @Override
  public void close() {
    kill();
    exit.join();
    process.close();
    onClose.run();
  }
}
