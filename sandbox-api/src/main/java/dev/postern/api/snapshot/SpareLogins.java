package dev.postern.api.snapshot;

import dev.postern.api.secret.SecretsClient;
import io.quarkus.scheduler.Scheduled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.UUID;
import org.hibernate.Session;

/**
 * Vault and PostgreSQL share no transaction. So before a login is written or its registry removed,
 * a note is made here, and later the login is destroyed if its registry is not there.
 */
@ApplicationScoped
class SpareLogins {
  private final Session session;
  private final SecretsClient secrets;

  record Note(UUID id, UUID registry) {}

  SpareLogins(Session session, SecretsClient secrets) {
    this.session = session;
    this.secrets = secrets;
  }

  @Transactional
  Note note(UUID registry) {
    var note = new Note(UUID.randomUUID(), registry);
    session
        .createNativeMutationQuery(
            "insert into spare_login values (?1, ?2, now() + interval '20 seconds')")
        .setParameter(1, note.id())
        .setParameter(2, registry)
        .executeUpdate();
    return note;
  }

  /** For a note whose write is over. */
  void settle(Note note) {
    if (!isNamed(note.registry())) {
      secrets.destroyLogin(note.registry());
    }
    forget(note);
  }

  @Scheduled(every = "10s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void sweep() {
    overdue().forEach(this::settle);
  }

  @Transactional
  boolean isNamed(UUID registry) {
    return session.find(Registry.class, registry) != null;
  }

  @Transactional
  void forget(Note note) {
    session
        .createNativeMutationQuery("delete from spare_login where id = ?1")
        .setParameter(1, note.id())
        .executeUpdate();
  }

  @Transactional
  List<Note> overdue() {
    return session
        .createNativeQuery(
            "select id, registry_id from spare_login where due_at < now() limit 100",
            Object[].class)
        .list()
        .stream()
        .map(row -> new Note((UUID) row[0], (UUID) row[1]))
        .toList();
  }
}
