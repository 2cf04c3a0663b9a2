package dev.postern.api.secret;

import dev.postern.api.sandbox.SecretUsers;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Vault and PostgreSQL share no transaction. So a change is noted before it is written, and if its
 * writer dies, no sandbox is left with the old value for good.
 */
@ApplicationScoped
@Transactional
class SecretChanges implements PanacheRepositoryBase<SecretChange, UUID> {
  private static final Duration LONGEST_WRITE = Duration.ofSeconds(30);

  private final SecretUsers users;

  SecretChanges(SecretUsers users) {
    this.users = users;
  }

  /** Empty while one of the keys is being written, so that batches don't interleave. */
  Optional<SecretChange> begin(UUID workspace, Collection<String> keys) {
    getSession()
        .createNativeQuery("select 1 from workspace where id = ?1 for no key update", Integer.class)
        .setParameter(1, workspace)
        .getSingleResult();
    if (list("workspaceId = ?1 and writingUntil > ?2", workspace, Instant.now()).stream()
        .anyMatch(other -> !Collections.disjoint(other.secretKeys, keys))) {
      return Optional.empty();
    }
    var change = new SecretChange();
    change.id = UUID.randomUUID();
    change.workspaceId = workspace;
    change.secretKeys = List.copyOf(keys);
    change.dueAt = Instant.now().plus(LONGEST_WRITE);
    change.writingUntil = Instant.now().plus(SecretsClient.WRITE_LIFE);
    persist(change);
    return Optional.of(change);
  }

  /** It may have been written in part, so it stays until it is due. */
  void fail(SecretChange change) {
    update("writingUntil = null where id = ?1", change.id);
  }

  /** Returns the revisions that carry the change. */
  SecretUsers.Revised finish(SecretChange change) {
    delete("id", change.id);
    return users.revise(change.workspaceId, change.secretKeys);
  }

  List<SecretChange> abandoned() {
    return list("dueAt < ?1", Instant.now());
  }
}
