package dev.postern.node.proxy.upstream;

import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import io.netty.buffer.ByteBuf;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Shares something that the node has only so much of among its sandboxes. One may take more only
 * while it holds less than is free, so however many are greedy, some is left for the next.
 */
public final class Budget {
  private final long total;
  private final AtomicLong free;
  private final long maxEach;
  private final String unit;

  private Budget(long total, long maxEach, String unit) {
    this.total = total;
    free = new AtomicLong(total);
    this.maxEach = maxEach;
    this.unit = unit;
  }

  /**
   * Sockets, on both sides of the proxy. A quarter of the process's limit stays outside it, for
   * commands, files and the other services.
   */
  public static Budget ofSockets(long descriptorLimit) {
    return new Budget(descriptorLimit * 3 / 4, 8_192, "connections to and from the proxy");
  }

  /** Host names that the proxy remembers, of up to 512 bytes each with their entries. */
  public static Budget ofNames(long maxMemory) {
    return new Budget(maxMemory / 8 / 512, 16_384, "names");
  }

  /** Bytes that the proxy keeps of requests: their heads, and what waits of their bodies. */
  public static Budget ofBodies(long maxMemory) {
    return new Budget(maxMemory / 4, 64 << 20, "bytes of requests waiting in the proxy");
  }

  /** Drops what was read of a buffer whose unread bytes are what counts, and its spare room too. */
  public static void compact(ByteBuf buffer) {
    buffer
        .discardReadBytes()
        .capacity(Math.min(buffer.capacity(), Math.max(buffer.writerIndex() * 2, 32 << 10)));
  }

  /** One sandbox's part. For one event loop. */
  public final class Share {
    private long held;

    /** Takes that much, or says why not. */
    public Optional<Refusal> take(long amount) {
      if (held + amount > Math.min(maxEach, free.get())) {
        String limit =
            held + amount > maxEach
                ? "the most that one may have is " + maxEach
                : "that is its share of what the node has left";
        return Optional.of(
            new Refusal(
                Reason.LIMIT_REACHED, "this sandbox has " + held + " " + unit + ", and " + limit));
      }
      held += amount;
      free.addAndGet(-amount);
      return Optional.empty();
    }

    /** For what is in memory already. Less is then left to take. */
    public void overdraw(long amount) {
      giveBack(-amount);
    }

    public void giveBack(long amount) {
      held -= amount;
      free.addAndGet(amount);
    }

    /** Whether the node has half of it left, and so enough for what is optional. */
    public boolean isPlentiful() {
      return free.get() > total / 2;
    }

    public long held() {
      return held;
    }
  }
}
