package dev.postern.api.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.postern.api.ApiConfig;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.Transactional;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** Which workspace a key opens. */
@ApplicationScoped
@Transactional
class ApiKeys implements PanacheRepositoryBase<ApiKey, UUID> {
  Optional<UUID> workspaceOf(String key) {
    HashCode hash = Hashing.sha256().hashString(key, UTF_8);
    return find("sha256", hash.toString()).firstResultOptional().map(found -> found.workspaceId);
  }

  void atStart(@Observes StartupEvent start, ApiConfig config) {
    config.firstKeySha256().ifPresent(this::createFirstWorkspace);
  }

  /** One statement, so replicas that start together make one workspace. */
  private void createFirstWorkspace(String sha256) {
    if (!sha256.matches("\\p{XDigit}{64}")) {
      throw new IllegalArgumentException("postern.bootstrap.api-key-sha256 must be 64 hex digits");
    }
    getEntityManager()
        .createNativeQuery(
            """
            with made as (
              insert into workspace (id, name)
              select gen_random_uuid(), 'default' where not exists (select from workspace)
              on conflict do nothing returning id)
            insert into api_key (id, workspace_id, sha256) select gen_random_uuid(), id, ?1 from made
            """)
        .setParameter(1, sha256.toLowerCase(Locale.ROOT))
        .executeUpdate();
  }
}
