package dev.postern.api.secret;

import dev.postern.api.sandbox.Revision;
import dev.postern.api.sandbox.SecretUsers;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import io.quarkus.scheduler.Scheduled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.LockModeType;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * Vault and PostgreSQL share no transaction. So a change is noted before it is written, and if its
 * writer dies, no sandbox is left with the old value for good.
 */
@ApplicationScoped
@Transactional
public class SecretChanges implements PanacheRepositoryBase<SecretChange, UUID> {
  private static final Duration LONGEST_WRITE = Duration.ofSeconds(30);

  private final SecretUsers users;

  SecretChanges(SecretUsers users) {
    this.users = users;
  }

  SecretChange begin(UUID workspace, Collection<String> keys) {
    var change = new SecretChange();
    change.id = UUID.randomUUID();
    change.workspaceId = workspace;
    change.secretKeys = List.copyOf(keys);
    change.dueAt = Instant.now().plus(LONGEST_WRITE);
    persist(change);
    return change;
  }

  /** Returns the revisions that carry the change. */
  List<Revision> finish(SecretChange change) {
    delete("id", change.id);
    return users.revise(change.workspaceId, change.secretKeys);
  }

  /** Nodes learn of these revisions from their next heartbeat. */
  @Scheduled(every = "10s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  public void finishAbandoned() {
    find("dueAt < ?1 order by id", Instant.now())
        .withLock(LockModeType.PESSIMISTIC_WRITE)
        .list()
        .forEach(change -> finish(change));
  }
}
