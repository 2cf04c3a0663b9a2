package dev.postern.node.proxy.egress;

import dev.postern.peer.Fields;
import dev.postern.proto.EgressEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * One sandbox's events as lines of the node's own log. Past a rate they are only counted, so that a
 * sandbox can't fill that log. For one thread.
 */
final class OperatorLines {
  private static final String CATEGORY = "postern.egress";
  private static final int BURST = 1_000;
  private static final long NANOS_FOR_EACH = Duration.ofMillis(100).toNanos();

  private final UUID sandbox;
  private final LongSupplier nanoTime;

  /** When the sandbox could have a whole burst again. */
  private long paidUntil;

  private long leftOut;

  OperatorLines(UUID sandbox, LongSupplier nanoTime) {
    this.sandbox = sandbox;
    this.nanoTime = nanoTime;
    paidUntil = nanoTime.getAsLong();
  }

  void write(EgressEvent event) {
    long now = nanoTime.getAsLong();
    long owed = Math.max(0, paidUntil - now);
    if (owed >= BURST * NANOS_FOR_EACH) {
      leftOut++;
      return;
    }
    paidUntil = now + owed + NANOS_FOR_EACH;
    String decision = event.getDenied() ? "deny" : "allow";
    fields()
        .with("id", event.getId())
        .with("time", Instant.ofEpochMilli(event.getTime()))
        .with("host", event.getHost())
        .with("port", event.getPort())
        .with("method", event.getMethod())
        .with("path", event.getPath())
        .with("decision", decision)
        .with("reason", event.getReason())
        .with("rule", event.getRule())
        .with("status", event.getStatus() == 0 ? "" : event.getStatus())
        .with("bytes_sent", event.getBytesSent())
        .with("bytes_received", event.getBytesReceived())
        .with("duration_ms", event.getDurationMicros() / 1e3)
        .log(
            CATEGORY,
            event.getMessage().isEmpty() ? decision : decision + ": " + event.getMessage());
  }

  void leftOut(long events) {
    leftOut += events;
  }

  void close() {
    if (leftOut > 0) {
      fields().log(CATEGORY, "its last events were left out");
    }
  }

  /** The next line says how many were left out before it. */
  private Fields fields() {
    var fields =
        new Fields().with("sandbox", sandbox).with("left_out", leftOut == 0 ? "" : leftOut);
    leftOut = 0;
    return fields;
  }
}
