package dev.postern.policy;

/** What becomes of a TLS connection, once its ClientHello is read. */
public sealed interface TlsDecision {
  /** End the TLS here, as this host, and judge each request inside it. */
  record Decrypt(Host as) implements TlsDecision {}

  /**
   * Relay it untouched. If the dial fails, {@link Verdict#refuseTls} says how to tell the client.
   */
  record PassThrough(Host as) implements TlsDecision {}

  /** End the TLS here, as this host, only to say why nothing will be sent. */
  record Explain(Host as, Refusal refusal) implements TlsDecision {}

  /** Refuse with a TLS alert. */
  record Alert(Refusal refusal) implements TlsDecision {}
}
