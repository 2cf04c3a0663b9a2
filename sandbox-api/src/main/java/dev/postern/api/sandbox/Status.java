package dev.postern.api.sandbox;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.postern.proto.SandboxReport;
import java.util.Locale;
import java.util.Optional;

/**
 * Where a sandbox is in its life. Nodes report ready, stopped and failed; the API sets the rest,
 * and stopped too.
 */
public enum Status {
  PROVISIONING,
  READY,
  STOPPED,
  FAILED,
  DELETING,
  /** Its create failed, and it is being erased. No user sees it, and its name is free. */
  DISCARDED;

  boolean isEnding() {
    return this == DELETING || this == DISCARDED;
  }

  /** With no revision in force, a sandbox that has not failed is on its way up: that is no news. */
  static Optional<Status> reportedBy(SandboxReport report) {
    return switch (report.getState()) {
      case STATE_FAILED -> Optional.of(FAILED);
      case STATE_RUNNING -> Optional.of(READY).filter(_ -> report.getRevision() > 0);
      case STATE_STOPPED -> Optional.of(STOPPED).filter(_ -> report.getRevision() > 0);
      case STATE_DELETED, STATE_UNSPECIFIED, UNRECOGNIZED -> Optional.empty();
    };
  }

  @JsonValue
  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
