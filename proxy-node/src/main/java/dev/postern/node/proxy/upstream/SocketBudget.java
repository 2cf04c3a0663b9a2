package dev.postern.node.proxy.upstream;

import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Shares the node's file descriptors among its sandboxes. One may take another only while it holds
 * fewer than are free, so however many are greedy, some are left for the next.
 */
public final class SocketBudget {
  static final int MAX_EACH = 8_192;

  private final AtomicLong free;

  /**
   * A quarter of the process's limit stays outside it, for commands, files and the other services.
   */
  public SocketBudget(long descriptorLimit) {
    free = new AtomicLong(descriptorLimit * 3 / 4);
  }

  /** One sandbox's sockets, on both sides of the proxy. For one event loop. */
  public final class Share {
    private int held;

    /** Takes one, or says why not. */
    public Optional<Refusal> take() {
      if (held >= Math.min(MAX_EACH, free.get())) {
        String limit =
            held == MAX_EACH ? "the most that one may have" : "its share of what the node has left";
        return Optional.of(
            new Refusal(
                Reason.LIMIT_REACHED,
                "this sandbox has " + held + " connections to and from the proxy, " + limit));
      }
      held++;
      free.decrementAndGet();
      return Optional.empty();
    }

    public void giveBack() {
      held--;
      free.incrementAndGet();
    }
  }
}
