package dev.postern.api.secret;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Occasion;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Revision;
import dev.postern.api.sandbox.SecretUsers;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.Caller;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Writes and deletes workspace secrets, and returns once no sandbox uses an old value.
 *
 * <p>Vault is written first, and nodes resolve from Vault. So a sandbox that is being created
 * either has a revision already, and gets a new one here, or is yet to be resolved, and reads the
 * new value.
 */
@Singleton
public class Rotation {
  private static final Duration PROMPT = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private final SecretsClient vault;
  private final SecretChanges changes;
  private final Enforcement enforcement;

  Rotation(SecretsClient vault, SecretChanges changes, Enforcement enforcement) {
    this.vault = vault;
    this.changes = changes;
    this.enforcement = enforcement;
  }

  void apply(Caller caller, Map<String, Edit> edits) {
    caller.requireSecretsScope();
    Actor actor = caller.actor();
    UUID workspace = caller.workspace();
    SecretChange change = begin(workspace, edits.keySet());
    Instant begun = Instant.now();
    try {
      actor.attempt(Maps.transformValues(edits, Edit::action), () -> vault.write(workspace, edits));
    } catch (ApiError e) {
      // One that has timed out may yet land, so it keeps others waiting until it has expired.
      if (Instant.now().isBefore(begun.plus(PROMPT))) {
        changes.fail(change);
      }
      throw e;
    }
    SecretUsers.Revised revised = changes.finish(change);
    List<Revision> revisions = revised.revisions();
    int missed = enforcement.missed(revisions, new Occasion.NewSecrets(revised.previous())).size();
    if (missed > 0) {
      throw ApiError.unavailable(
          ("the change is stored, but not yet enforced in %d of the %d sandboxes that use it;"
                  + " their nodes will catch up, and this call is safe to repeat")
              .formatted(missed, revisions.size()));
    }
  }

  /** Nodes learn of these revisions from their next heartbeat. */
  @Scheduled(every = "10s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  public void finishAbandoned() {
    changes.abandoned().forEach(changes::finish);
  }

  private SecretChange begin(UUID workspace, Set<String> keys) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (Instant.now().isBefore(deadline)) {
      Optional<SecretChange> change = changes.begin(workspace, keys);
      if (change.isPresent()) {
        return change.get();
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    }
    throw ApiError.unavailable(
        "another write of the same secret is under way, so this one was not stored");
  }
}
