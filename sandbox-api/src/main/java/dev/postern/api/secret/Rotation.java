package dev.postern.api.secret;

import com.google.common.collect.Maps;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Occasion;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Revision;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.Caller;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Writes and deletes workspace secrets, and returns once no sandbox uses an old value.
 *
 * <p>Vault is written first, and nodes resolve from Vault. So a sandbox that is being created
 * either has a revision already, and gets a new one here, or is yet to be resolved, and reads the
 * new value.
 */
@Singleton
class Rotation {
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
    SecretChange change = changes.begin(workspace, edits.keySet());
    actor.attempt(Maps.transformValues(edits, Edit::action), () -> vault.write(workspace, edits));
    List<Revision> revisions = changes.finish(change);
    int missed = enforcement.missed(revisions, new Occasion.NewSecrets()).size();
    if (missed > 0) {
      throw ApiError.unavailable(
          ("the change is stored, but not yet enforced in %d of the %d sandboxes that use it;"
                  + " their nodes will catch up, and this call is safe to repeat")
              .formatted(missed, revisions.size()));
    }
  }
}
