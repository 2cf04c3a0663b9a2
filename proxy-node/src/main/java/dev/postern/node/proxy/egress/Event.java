package dev.postern.node.proxy.egress;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import dev.postern.policy.Destination;
import dev.postern.policy.Policy;
import dev.postern.policy.Refusal;
import dev.postern.proto.EgressEvent;
import org.jspecify.annotations.Nullable;

/**
 * A connection, or a request that the proxy reads, from its start until it is logged. For one event
 * loop, and after {@link Journal#add} for the log's thread.
 */
public final class Event {
  private static final int MAX_METHOD = 32;
  private static final int MAX_TEXT = 512;

  private final long begunMillis = System.currentTimeMillis();
  private final long begunNanos = System.nanoTime();
  private final Destination destination;
  private String method = "";
  private String path = "";
  private String allowance = "";
  private String rule = "";
  private @Nullable Refusal refusal;
  private int status;
  private long sent;
  private long received;
  private long nanos;

  public Event(Destination destination) {
    this.destination = destination;
  }

  /** The path is without its query. */
  public Event ofRequest(String method, String path) {
    this.method = Ascii.truncate(method, MAX_METHOD, "...");
    this.path = Ascii.truncate(path, MAX_TEXT, "...");
    return this;
  }

  /** The rule's name is empty if none applies. */
  public Event allowed(Policy<?> by, String rule) {
    allowance = by.access().allowance();
    this.rule = rule;
    return this;
  }

  /** The first cause counts. */
  public Event refused(Refusal why) {
    refusal = requireNonNullElse(refusal, why);
    return this;
  }

  /** The status that the sandbox got. */
  public Event answered(int status) {
    this.status = status;
    return this;
  }

  public void countSent(int bytes) {
    sent += bytes;
  }

  public void countReceived(int bytes) {
    received += bytes;
  }

  void end() {
    nanos = System.nanoTime() - begunNanos;
  }

  EgressEvent toRecord(long id) {
    var record =
        EgressEvent.newBuilder()
            .setId(id)
            .setTime(begunMillis)
            .setHost(destination.host().toString())
            .setPort(destination.port())
            .setMethod(method)
            .setPath(path)
            .setReason(allowance)
            .setRule(rule)
            .setStatus(status)
            .setBytesSent(sent)
            .setBytesReceived(received)
            .setDurationMicros(nanos / 1_000);
    if (refusal != null) {
      record
          .setDenied(refusal.reason().denies())
          .setReason(refusal.reason().code())
          .setMessage(Ascii.truncate(refusal.message(), MAX_TEXT, "..."));
    }
    return record.build();
  }
}
