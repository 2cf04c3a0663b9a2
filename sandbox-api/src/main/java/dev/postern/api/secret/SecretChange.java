package dev.postern.api.secret;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** A write to Vault that has begun, and of which the sandboxes that use it do not know yet. */
@Entity
class SecretChange {
  @Id UUID id;
  UUID workspaceId;

  @JdbcTypeCode(SqlTypes.ARRAY)
  List<String> secretKeys;

  /** By when the write has ended, one way or the other. */
  Instant dueAt;

  /** Until when other writes of these secrets wait. */
  @Nullable Instant writingUntil;
}
