package dev.postern.node.proxy.upstream;

import dev.postern.policy.Destination;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import java.util.Optional;

/** A {@link Refusal}, as the failure of a future. */
public final class Refused extends RuntimeException {
  private final transient Refusal refusal;

  public Refused(Refusal refusal) {
    super(refusal.message(), null, false, false);
    this.refusal = refusal;
  }

  public Refused(Reason reason, String message) {
    this(new Refusal(reason, message));
  }

  /**
   * What to tell the sandbox. An unforeseen failure's text might quote anything, so it stays here.
   */
  public static Refusal explain(Throwable failure, Destination destination) {
    return failure instanceof Refused refused ? refused.refusal : brokenBy(destination);
  }

  public static void ifPresent(Optional<Refusal> refusal) {
    if (refusal.isPresent()) {
      throw new Refused(refusal.get());
    }
  }

  public static Refusal brokenBy(Destination origin) {
    return new Refusal(
        Reason.UPSTREAM_FAILED, origin + " ended the connection or sent a broken reply");
  }

  public Refusal refusal() {
    return refusal;
  }
}
