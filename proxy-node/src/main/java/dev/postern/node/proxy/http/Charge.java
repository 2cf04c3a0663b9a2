package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Refusal;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import java.util.Optional;

/** What the heads of one connection or stream take of their sandbox's budget. */
final class Charge {
  /** The objects of a request that is under way. */
  private static final int REQUEST_BYTES = 1_024;

  private static final int FIELD_BYTES = 128;

  private final Budget.Share budget;
  private long held;

  Charge(Budget.Share budget) {
    this.budget = budget;
  }

  /** A head is kept as it came, and again as it goes on. */
  static long ofHead(long bytes, int fields) {
    return REQUEST_BYTES + 2 * bytes + (long) FIELD_BYTES * fields;
  }

  /** For the head of a request that has ended. */
  static void until(Future<?> end, Budget.Share budget, HttpRequest head) {
    long bytes =
        ofHead(head.uri().length() + Http2Fields.length(head.headers()), head.headers().size());
    budget.overdraw(bytes);
    end.addListener(_ -> budget.giveBack(bytes));
  }

  Optional<Refusal> raiseTo(long bytes) {
    return set(Math.max(held, bytes));
  }

  Optional<Refusal> set(long bytes) {
    if (bytes < held) {
      budget.giveBack(held - bytes);
    }
    Optional<Refusal> refusal = bytes > held ? budget.take(bytes - held) : Optional.empty();
    held = refusal.isEmpty() ? bytes : held;
    return refusal;
  }
}
