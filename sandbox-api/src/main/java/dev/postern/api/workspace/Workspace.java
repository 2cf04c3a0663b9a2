package dev.postern.api.workspace;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.UUID;

/** Boxes, snapshots, secrets and keys that belong together, and that no other can see. */
@Entity
class Workspace {
  @Id UUID id;
  String name;
  Instant createdAt;
}
