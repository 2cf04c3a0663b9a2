package dev.postern.api.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.UUID;

/** Access to one workspace. Keys are 256 random bits, so a plain hash can't be reversed. */
@Entity
class ApiKey {
  @Id UUID id;
  UUID workspaceId;
  String sha256;
  String name;

  @Enumerated(EnumType.STRING)
  Scope scope;

  Instant createdAt;

  static String digest(String key) {
    return Hashing.sha256().hashString(key, UTF_8).toString();
  }
}
