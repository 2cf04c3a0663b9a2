package dev.postern.policy;

import org.jspecify.annotations.Nullable;

/** What becomes of one HTTP request. */
public sealed interface Decision<C> {
  /**
   * Send it on.
   *
   * @param upstream differs from the connection's when a credential moves the request to port 443
   * @param rule the header rule or callback whose headers it gets
   * @param cloud the rule that authenticates it, unless those headers do
   */
  record Forward<C>(
      Verdict<C> upstream, boolean tls, @Nullable Rule<C> rule, @Nullable Rule<C> cloud)
      implements Decision<C> {
    /** Of the first rule that applies. Empty if none does. */
    public String ruleName() {
      return rule != null ? rule.name() : cloud != null ? cloud.name() : "";
    }
  }

  record Deny<C>(Refusal refusal) implements Decision<C> {}
}
