package dev.postern.node.command;

import com.google.protobuf.ByteString;
import dev.postern.node.sandbox.CommandException;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.Exit;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * What a command has printed and how it ended, for any number of followers. The command may get
 * only so far ahead of the newest of them: an older one may be a client that has lost its socket.
 * With nobody following, it never waits.
 */
final class Transcript {
  private static final int MAX_AHEAD = 1 << 20;

  private final List<Tail> tails;
  private final List<Follower> followers = new ArrayList<>();
  private Optional<Supplier<Exit>> ending = Optional.empty();
  private long unfollowedSince = System.nanoTime();
  private boolean erased;

  Transcript(Path stdout, Path stderr, Semaphore room) {
    tails = List.of(new Tail(stdout, room), new Tail(stderr, room));
  }

  /** Stream 0 is stdout. */
  synchronized void append(int stream, ByteString text) throws IOException {
    Tail tail = tails.get(stream);
    while (!followers.isEmpty() && tail.end() - followers.getLast().offsets[stream] > MAX_AHEAD) {
      await();
    }
    if (!text.isEmpty()) {
      tail.append(text);
      notifyAll();
    }
  }

  /** Followers get the exit, or what getting it throws. */
  synchronized void end(Supplier<Exit> exit) {
    ending = Optional.of(exit);
    notifyAll();
  }

  synchronized Follower follow(long stdoutOffset, long stderrOffset) {
    if (erased) {
      throw CommandException.expired();
    }
    followers.add(new Follower(stdoutOffset, stderrOffset));
    notifyAll();
    return followers.getLast();
  }

  synchronized boolean isUnfollowedFor(Duration time) {
    return followers.isEmpty() && System.nanoTime() - unfollowedSince >= time.toNanos();
  }

  synchronized long size() {
    return tails.stream().mapToLong(Tail::size).sum();
  }

  /** Does nothing, and returns false, while it is followed. */
  synchronized boolean erase() throws IOException {
    if (followers.isEmpty()) {
      erased = true;
      for (Tail tail : tails) {
        tail.erase();
      }
    }
    return erased;
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers have the loops.
  private void await() throws InterruptedIOException {
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** One reader's place. */
  final class Follower implements AutoCloseable {
    private final long[] offsets;
    private int turn;
    private boolean closed;

    private Follower(long... offsets) {
      this.offsets = offsets;
    }

    /** Waits for more output, or the exit after all of it. Empty once this is closed. */
    Optional<ExecEvent> next() throws IOException {
      synchronized (Transcript.this) {
        while (!closed) {
          for (int tries = 0; tries < tails.size(); tries++, turn ^= 1) {
            if (offsets[turn] < tails.get(turn).end()) {
              return Optional.of(take());
            }
          }
          if (ending.isPresent()) {
            return Optional.of(ExecEvent.newBuilder().setExit(ending.get().get()).build());
          }
          await();
        }
        return Optional.empty();
      }
    }

    private ExecEvent take() throws IOException {
      int stream = turn;
      turn ^= 1;
      Tail.Chunk chunk = tails.get(stream).read(offsets[stream]);
      offsets[stream] = chunk.end();
      Transcript.this.notifyAll();
      var event = ExecEvent.newBuilder().setOffset(chunk.offset());
      return (stream == 0 ? event.setStdout(chunk.text()) : event.setStderr(chunk.text())).build();
    }

    @Override
    public void close() {
      synchronized (Transcript.this) {
        closed = true;
        if (followers.remove(this)) {
          unfollowedSince = System.nanoTime();
        }
        Transcript.this.notifyAll();
      }
    }
  }
}
