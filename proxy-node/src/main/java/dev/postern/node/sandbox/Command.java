package dev.postern.node.sandbox;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.Exit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A process in a sandbox, and its output. It has ended when that process has, whatever it has left
 * running. One thread waits for that end, so a reader that stalls delays neither the time-out nor
 * the sandbox's stop.
 */
public final class Command implements AutoCloseable {
  private static final int KILLED = 128 + 9;

  private final Pid process;
  private final Pipe stdout;
  private final Pipe stderr;
  private final Sandbox sandbox;
  private final CompletableFuture<Exit> exit = new CompletableFuture<>();
  private boolean timedOut;

  /** Takes ownership of the process and the pipes. A time-out of zero is none. */
  Command(Pid process, Pipe stdout, Pipe stderr, Duration timeout, Sandbox sandbox) {
    this.process = process;
    this.stdout = stdout;
    this.stderr = stderr;
    this.sandbox = sandbox;
    Thread.ofPlatform().name("command-exit").daemon().start(() -> watch(timeout));
  }

  private void watch(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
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

  /**
   * Passes on its output, and then its exit. While the reader blocks, so do the command's writes.
   * This waits in the kernel: call it on a platform thread.
   */
  public void follow(Consumer<ExecEvent> reader) throws IOException {
    var watched = new ArrayList<>(List.of(process.fd(), stdout.fd(), stderr.fd()));
    while (true) {
      List<Fd> ready = Fd.awaitReadable(watched, -1);
      if (ready.contains(process.fd())) {
        break;
      }
      for (Pipe pipe : List.of(stdout, stderr)) {
        if (ready.contains(pipe.fd()) && pass(pipe, reader) == 0) {
          watched.remove(pipe.fd());
        }
      }
    }
    // All that it wrote is in the pipes by now. What comes later is from background jobs.
    for (Pipe pipe : List.of(stdout, stderr)) {
      int left = pipe.available();
      for (int passed = 1; left > 0 && passed > 0; left -= passed) {
        passed = pass(pipe, reader);
      }
    }
    if (exit.join().getCode() == KILLED && !sandbox.isRunning()) {
      throw new CommandException(
          CommandException.Reason.SANDBOX_STOPPED, "the sandbox stopped while the command ran");
    }
    reader.accept(ExecEvent.newBuilder().setExit(exit.join()).build());
  }

  private int pass(Pipe pipe, Consumer<ExecEvent> reader) throws IOException {
    ByteString chunk = UnsafeByteOperations.unsafeWrap(pipe.read());
    if (!chunk.isEmpty()) {
      var event = ExecEvent.newBuilder();
      reader.accept(
          (pipe.equals(stdout) ? event.setStdout(chunk) : event.setStderr(chunk)).build());
    }
    return chunk.size();
  }

  /** Kills it if it is still running. */
  @Override
  public void close() throws IOException {
    kill();
    exit.join();
    sandbox.commandEnded();
    try (stdout;
        stderr) {
      process.close();
    }
  }
}
