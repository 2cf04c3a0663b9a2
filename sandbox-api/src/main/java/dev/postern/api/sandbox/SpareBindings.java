package dev.postern.api.sandbox;

import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * Vault and PostgreSQL share no transaction. So every binding is named, from before it is written
 * until after it is destroyed, either by its sandbox or here.
 */
@ApplicationScoped
@Transactional
class SpareBindings implements PanacheRepositoryBase<SpareBinding, String> {
  /** Returns the id of a binding that may now be written. */
  String reserve(UUID sandbox) {
    String id = Sandbox.newBindingId(sandbox);
    persist(SpareBinding.of(id, sandbox, true, List.of()));
    return id;
  }

  /** Hands a binding to its sandbox. False if the sweeper has taken it. */
  boolean adopt(String id) {
    return delete("id = ?1 and pending", id) > 0;
  }

  void retire(String id, Sandbox from) {
    persist(SpareBinding.of(id, from.id, false, List.copyOf(from.secretKeys)));
  }

  boolean existFor(UUID sandbox) {
    return count("sandboxId", sandbox) > 0;
  }

  void forget(String id) {
    delete("id", id);
  }

  List<SpareBinding> claimOverdue(int limit) {
    List<SpareBinding> overdue =
        find("dueAt < ?1 order by dueAt", Instant.now())
            .withLock(PESSIMISTIC_WRITE)
            .range(0, limit - 1)
            .list();
    for (SpareBinding spare : overdue) {
      spare.pending = false;
      spare.dueAt = Instant.now().plus(Sweeper.GRACE);
    }
    return overdue;
  }
}
