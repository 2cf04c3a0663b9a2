package dev.postern.api.sandbox;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;

/** A binding that may be in Vault, and that its sandbox's row does not name yet, or any more. */
@Entity
class SpareBinding {
  @Id String id;
  UUID sandboxId;

  /** Whether the change that made it may still be committed. */
  boolean pending;

  /** The workspace secrets that the node may still hold because of it. */
  @JdbcTypeCode(SqlTypes.ARRAY)
  List<String> secretKeys;

  /** When the {@link Sweeper} takes over. */
  Instant dueAt;

  static SpareBinding of(String id, UUID sandbox, boolean pending, List<String> secretKeys) {
    var spare = new SpareBinding();
    spare.id = id;
    spare.sandboxId = sandbox;
    spare.pending = pending;
    spare.secretKeys = secretKeys;
    spare.dueAt = Instant.now().plus(Sweeper.GRACE);
    return spare;
  }
}
