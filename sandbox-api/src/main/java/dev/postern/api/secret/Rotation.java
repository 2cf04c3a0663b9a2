package dev.postern.api.secret;

import dev.postern.api.http.ApiError;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Revision;
import dev.postern.policy.Secret;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** A key with no value is deleted. */
  void apply(UUID workspace, Map<String, Optional<Secret>> values) {
    SecretChange change = changes.begin(workspace, values.keySet());
    vault.write(workspace, values);
    List<Revision> revisions = changes.finish(change);
    int missed = enforcement.missed(revisions).size();
    if (missed > 0) {
      throw ApiError.unavailable(
          ("the change is stored, but not yet enforced in %d of the %d sandboxes that use it;"
                  + " their nodes will catch up, and this call is safe to repeat")
              .formatted(missed, revisions.size()));
    }
  }
}
