package dev.postern.api.egress;

import com.google.common.base.Strings;
import dev.postern.proto.EgressEvent;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event of the egress log. What does not apply to it is null. */
record EventView(
    long id,
    Instant time,
    String host,
    int port,
    @Nullable String method,
    @Nullable String path,
    String decision,
    String reason,
    @Nullable String message,
    @Nullable String rule,
    @Nullable Integer status,
    long bytesSent,
    long bytesReceived,
    double durationMs) {
  static EventView of(EgressEvent event) {
    return new EventView(
        event.getId(),
        Instant.ofEpochMilli(event.getTime()),
        event.getHost(),
        event.getPort(),
        Strings.emptyToNull(event.getMethod()),
        Strings.emptyToNull(event.getPath()),
        decision(event.getDenied()),
        event.getReason(),
        Strings.emptyToNull(event.getMessage()),
        Strings.emptyToNull(event.getRule()),
        event.getStatus() == 0 ? null : event.getStatus(),
        event.getBytesSent(),
        event.getBytesReceived(),
        event.getDurationMicros() / 1e3);
  }

  static String decision(boolean denied) {
    return denied ? "deny" : "allow";
  }
}
