package dev.postern.api.node;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A node as its operator sees it.
 *
 * @param shortage what it has too little of to take another sandbox
 */
record NodeView(
    String id,
    String address,
    boolean live,
    boolean draining,
    @Nullable String shortage,
    long sandboxes,
    int maxSandboxes,
    Instant seenAt) {
  /** One of its sandboxes. */
  record Held(UUID id, String name, String workspace, String status) {}

  String whyFull() {
    if (draining) {
      return "is being drained";
    }
    return shortage != null ? "is short of " + shortage : "is at its sandbox limit";
  }
}
