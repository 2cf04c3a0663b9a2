package dev.postern.api.http;

import com.google.protobuf.ByteString;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.RequestScoped;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.UUID;

/**
 * The memory that the current call may use, until its answer has been sent. A small call is always
 * admitted. Large ones share two budgets: one for bodies as they arrive, where a slow client holds
 * only what it has sent, and one for the work on them and for large answers.
 */
@RequestScoped
public class Allowance {
  private static final long FREE_BYTES = 1 << 20;
  private static final int CHUNK_BYTES = 32 << 10;
  private static final Duration PATIENCE = Duration.ofSeconds(4);
  private static final Duration TRANSFER = Duration.ofMinutes(1);

  /** Short tokens take this many times their length, as a tree and as what is read from it. */
  private static final int BODY_GROWTH = 32;

  private final Budgets budgets;

  /** Until a workspace is known, the call is the operator's. */
  private UUID workspace = new UUID(0, 0);

  private long arrived;
  private long working;
  private Runnable stopClock = () -> {};

  Allowance(Budgets budgets) {
    this.budgets = budgets;
  }

  public void chargeTo(UUID workspace) {
    this.workspace = workspace;
  }

  /** Waits a little for room for this many more bytes. Call it before changing anything. */
  public void await(long bytes) {
    resize(working + bytes, PATIENCE);
  }

  /** The same without waiting, for a caller that holds a transaction, or the bytes already. */
  public void take(long bytes) {
    resize(working + bytes, Duration.ZERO);
  }

  /** For a call that lasts, and needs only this much from here on. */
  public void keep(long bytes) {
    resize(bytes, Duration.ZERO);
  }

  /** Reads up to {@code limit} bytes of a client's body, and makes room for the work on them. */
  ByteString receive(InputStream body, int limit) throws IOException {
    long deadline = System.nanoTime() + TRANSFER.toNanos();
    ByteString whole = ByteString.EMPTY;
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int count; whole.size() < limit && (count = body.read(chunk)) >= 0; ) {
      if (System.nanoTime() - deadline > 0) {
        throw ApiError.of(
            408, "Timeout", "a body must arrive within " + TRANSFER.toSeconds() + " s");
      }
      if (whole.size() + count > CHUNK_BYTES) {
        // Bodies that waited here, each with a part of the budget, would wait for each other.
        if (!budgets.arriving.take(workspace, count, Duration.ZERO)) {
          releaseArrived();
          whole = ByteString.EMPTY;
          // Many clients read no answer until they have sent everything.
          var _ = body.skip(limit);
          throw busy();
        }
        arrived += count;
      }
      whole = whole.concat(ByteString.copyFrom(chunk, 0, count));
    }
    if (whole.size() < limit) {
      await((long) whole.size() * BODY_GROWTH);
      releaseArrived();
    }
    return whole;
  }

  /** A client that does not read its answer must not hold memory for ever. */
  void startAnswer(RoutingContext http) {
    if (working > 0) {
      long timer = http.vertx().setTimer(TRANSFER.toMillis(), _ -> drop(http));
      stopClock = () -> http.vertx().cancelTimer(timer);
    }
  }

  @PreDestroy
  void release() {
    stopClock.run();
    releaseArrived();
    keep(0);
  }

  private void releaseArrived() {
    if (arrived > 0) {
      budgets.arriving.release(workspace, arrived);
      arrived = 0;
    }
  }

  private void resize(long bytes, Duration patience) {
    long share = bytes <= FREE_BYTES ? 0 : Math.min(bytes, budgets.working.largestShare());
    if (share < working) {
      budgets.working.release(workspace, working - share);
    } else if (share > working && !budgets.working.take(workspace, share - working, patience)) {
      throw busy();
    }
    working = share;
  }

  /** The connection's own {@code close} would wait for the client to read what is queued. */
  private static void drop(RoutingContext http) {
    var _ = ((ConnectionBase) http.request().connection()).channelHandlerContext().close();
  }

  private static ApiError busy() {
    return ApiError.of(
        429, "TooManyLargeCalls", "the API's memory for large calls is in use; try again shortly");
  }
}
