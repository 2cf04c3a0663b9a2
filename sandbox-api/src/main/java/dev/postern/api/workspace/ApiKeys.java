package dev.postern.api.workspace;

import dev.postern.api.ApiConfig;
import dev.postern.api.http.ApiError;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** The table of keys, which holds only their digests. */
@ApplicationScoped
@Transactional
class ApiKeys implements PanacheRepositoryBase<ApiKey, UUID> {
  private static final int MAX_IN_WORKSPACE = 1_000;

  Optional<ApiKey> holding(String key) {
    return find("sha256", ApiKey.digest(key)).firstResultOptional();
  }

  ApiKey issue(UUID workspace, String key, String name, Scope scope) {
    if (count("workspaceId", workspace) >= MAX_IN_WORKSPACE) {
      throw ApiError.of(409, "Conflict", "a workspace has at most " + MAX_IN_WORKSPACE + " keys");
    }
    var row = new ApiKey();
    row.id = UUID.randomUUID();
    row.workspaceId = workspace;
    row.sha256 = ApiKey.digest(key);
    row.name = name;
    row.scope = scope;
    row.createdAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
    persist(row);
    return row;
  }

  List<ApiKey> of(UUID workspace) {
    return list("workspaceId = ?1 order by createdAt", workspace);
  }

  boolean revoke(UUID workspace, String id) {
    return of(workspace).stream()
        .filter(key -> key.id.toString().equalsIgnoreCase(id))
        .anyMatch(key -> deleteById(key.id));
  }

  void atStart(@Observes StartupEvent start, ApiConfig config) {
    requireDigest("POSTERN_OPERATOR_KEY_SHA256", config.operatorKeySha256());
    requireDigest("POSTERN_BOOTSTRAP_API_KEY_SHA256", config.firstKeySha256());
    config.firstKeySha256().ifPresent(this::createFirstWorkspace);
  }

  /** Not in a converter, whose error would quote a key that was given in its digest's place. */
  private static void requireDigest(String setting, Optional<String> value) {
    if (value.isPresent() && !value.get().matches("\\p{XDigit}{64}")) {
      throw new ConfigurationException(setting + ": write the key's SHA-256, as 64 hex digits");
    }
  }

  /** One statement, so replicas that start together make one workspace. */
  private void createFirstWorkspace(String sha256) {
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
