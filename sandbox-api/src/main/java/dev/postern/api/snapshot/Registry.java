package dev.postern.api.snapshot;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.UUID;

/** A registry of private images. Its username and password are in Vault alone. */
@Entity
public class Registry {
  @Id UUID id;
  UUID workspaceId;
  String name;
  String url;
  UUID createdBy;
  UUID updatedBy;
  Instant createdAt;
  Instant updatedAt;

  String host() {
    return ImageName.registryAt(url);
  }
}
