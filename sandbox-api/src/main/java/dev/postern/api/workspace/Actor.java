package dev.postern.api.workspace;

import dev.postern.api.http.ApiError;
import dev.postern.peer.Fields;
import java.util.Map;
import java.util.UUID;

/**
 * Who makes a change, for the audit trail. Unlike {@link Caller} it outlasts the request, so a
 * client can't escape the trail by hanging up.
 *
 * @param key the id of an API key, or "operator"
 */
public record Actor(String key, String workspace) {
  public static Actor operator(Object workspace) {
    return new Actor("operator", workspace.toString());
  }

  public static Actor of(UUID key, UUID workspace) {
    return new Actor(key.toString(), workspace.toString());
  }

  /** The target is a name or an id, never a value. */
  public void did(String action, Object target) {
    line(action, target, "stored");
  }

  /** For a change in Vault, which may have been made even if the call failed. */
  public void attempt(String action, Object target, Runnable change) {
    attempt(Map.of(target, action), change);
  }

  /** The same for several at once, with the action for each target. */
  public void attempt(Map<?, String> actions, Runnable change) {
    String outcome = "unknown";
    try {
      change.run();
      outcome = "stored";
    } catch (ApiError e) {
      outcome = e.isOutage() ? outcome : "refused";
      throw e;
    } finally {
      for (Map.Entry<?, String> each : actions.entrySet()) {
        line(each.getValue(), each.getKey(), outcome);
      }
    }
  }

  private void line(String action, Object target, String outcome) {
    new Fields()
        .with("action", action)
        .with("target", target)
        .with("outcome", outcome)
        .with("key", key)
        .with("workspace", workspace)
        .log("postern.audit", "%s %s by %s: %s".formatted(action, target, key, outcome));
  }
}
