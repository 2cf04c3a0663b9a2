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
  private static final int ORDINARY_REPLY_BYTES = 16 * 1024;

  private final Budget.Share budget;
  private final long free;
  private long held;

  private Charge(Budget.Share budget, long free) {
    this.budget = budget;
    this.free = free;
  }

  static Charge forSandbox(Budget.Share budget) {
    return new Charge(budget, 0);
  }

  /** The origin has done its work by now, so an ordinary reply is never refused. */
  static Charge forOrigin(Budget.Share budget) {
    return new Charge(budget, ORDINARY_REPLY_BYTES);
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
    return set(Math.max(held + free, bytes));
  }

  Optional<Refusal> set(long weight) {
    long bytes = Math.max(0, weight - free);
    if (bytes < held) {
      budget.giveBack(held - bytes);
    }
    Optional<Refusal> refusal = bytes > held ? budget.take(bytes - held) : Optional.empty();
    held = refusal.isEmpty() ? bytes : held;
    return refusal;
  }
}
