package dev.postern.api.workspace;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** Access to one workspace. Keys are 256 random bits, so a plain hash can't be reversed. */
@Entity
class ApiKey {
  @Id UUID id;
  UUID workspaceId;
  String sha256;
}
