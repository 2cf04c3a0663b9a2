package dev.postern.api.sandbox;

import dev.postern.api.proxyconfig.ProxyConfig;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.Mutability;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.java.Immutability;

/** A sandbox's config. It may be megabytes, so it has a table that few calls need to read. */
@Entity
class StoredConfig {
  @Id UUID sandboxId;

  @JdbcTypeCode(SqlTypes.JSON)
  @Mutability(Immutability.class)
  ProxyConfig document;

  /** The length of the document, which the database keeps. */
  @Column(insertable = false, updatable = false)
  int bytes;

  static StoredConfig of(UUID sandbox, ProxyConfig document) {
    var stored = new StoredConfig();
    stored.sandboxId = sandbox;
    stored.document = document;
    return stored;
  }
}
