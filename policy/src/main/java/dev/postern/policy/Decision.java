package dev.postern.policy;

import org.jspecify.annotations.Nullable;

/** What becomes of one HTTP request. */
public sealed interface Decision<C> {
  /**
   * Send it on.
   *
   * @param upstream differs from the connection's when a credential moves the request to port 443
   * @param rule the one whose credential it gets
   */
  record Forward<C>(Verdict<C> upstream, boolean tls, @Nullable Rule<C> rule)
      implements Decision<C> {}

  record Deny<C>(Refusal refusal) implements Decision<C> {}
}
