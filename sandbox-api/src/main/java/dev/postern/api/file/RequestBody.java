package dev.postern.api.file;

import com.google.common.util.concurrent.Uninterruptibles;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/**
 * A request's body, read a little ahead. Quarkus's own stream goes to the event loop and back for
 * every chunk, which makes an upload a quarter slower.
 */
final class RequestBody extends InputStream {
  /** How many chunks are worth waking the other thread for. */
  private static final int BATCH = 4;

  private static final int BATCHES_AHEAD = 3;
  private static final Duration POLL = Duration.ofMillis(100);

  private final HttpServerRequest request;
  private final Context loop = Objects.requireNonNull(Vertx.currentContext());
  private final Queue<Buffer> chunks = new ConcurrentLinkedQueue<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private final CompletableFuture<Boolean> whole = new CompletableFuture<>();
  private long arrived;
  private long taken;
  private Buffer chunk = Buffer.buffer();
  private int position;

  RequestBody(HttpServerRequest request) {
    this.request = request;
    if (request.isEnded()) {
      end(true);
      return;
    }
    request
        .pause()
        .handler(this::arrive)
        .endHandler(_ -> end(true))
        .exceptionHandler(_ -> end(false));
    request.fetch((long) BATCH * BATCHES_AHEAD);
    if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
      request.response().writeContinue();
    }
  }

  @Override
  public int read() throws IOException {
    return fill() ? chunk.getUnsignedByte(position++) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int wanted) throws IOException {
    if (!fill()) {
      return -1;
    }
    int length = Math.min(wanted, chunk.length() - position);
    chunk.getBytes(position, position + length, into, offset);
    position += length;
    return length;
  }

  /** False at the end. */
  private boolean fill() throws IOException {
    for (int polls = 0; position == chunk.length(); ) {
      boolean ended = whole.isDone();
      Buffer next = chunks.poll();
      if (next != null) {
        chunk = next;
        position = 0;
        if (++taken % BATCH == 0) {
          loop.runOnContext(_ -> fetchMore());
        }
      } else if (ended && whole.join()) {
        return false;
      } else if (ended || POLL.multipliedBy(polls).toSeconds() >= Transfer.STALL_SECONDS) {
        throw new IOException("the client has gone, or has stalled");
      } else if (!Uninterruptibles.tryAcquireUninterruptibly(wakeUps, POLL)) {
        polls++;
      }
    }
    return true;
  }

  /** HTTP/2 throws if the body has ended, which only the event loop can rule out. */
  private void fetchMore() {
    if (!whole.isDone()) {
      request.fetch(BATCH);
    }
  }

  private void arrive(Buffer next) {
    chunks.add(next);
    if (++arrived % BATCH == 0) {
      wakeUps.release();
    }
  }

  private void end(boolean isWhole) {
    whole.complete(isWhole);
    wakeUps.release();
  }
}
