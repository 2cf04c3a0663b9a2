package dev.postern.node.proxy.egress;

import dev.postern.proto.EgressEvent;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;

/** What the operator's metrics say of events. Each label is from a fixed list. For one thread. */
final class Meters {
  private final MeterRegistry registry;
  private final Map<String, Counter> byReason = new HashMap<>();
  private final Counter sent;
  private final Counter received;
  private final Counter dropped;

  Meters(MeterRegistry registry) {
    this.registry = registry;
    sent = registry.counter("postern.egress.bytes", "direction", "sent");
    received = registry.counter("postern.egress.bytes", "direction", "received");
    dropped = registry.counter("postern.egress.dropped");
  }

  void count(EgressEvent event) {
    Counter events = byReason.get(event.getReason());
    if (events == null) {
      String decision = event.getDenied() ? "deny" : "allow";
      events =
          registry.counter(
              "postern.egress.events", "decision", decision, "reason", event.getReason());
      byReason.put(event.getReason(), events);
    }
    events.increment();
    sent.increment((double) event.getBytesSent());
    received.increment((double) event.getBytesReceived());
  }

  void countDropped(long events) {
    dropped.increment((double) events);
  }
}
