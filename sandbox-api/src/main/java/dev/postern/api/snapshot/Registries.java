package dev.postern.api.snapshot;

import static dev.postern.policy.InvalidInput.quote;
import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.sandbox.Names;
import dev.postern.api.workspace.Caller;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.hibernate.exception.ConstraintViolationException;

/** The registry table. Each method is one short transaction. */
@ApplicationScoped
@Transactional
class Registries implements PanacheRepositoryBase<Registry, UUID> {
  static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,254}");

  private static final int MAX_REGISTRIES = 1_000;
  private static final ListQuery LIST =
      new ListQuery(
          "from registry where workspace_id = :workspace",
          "cast('{}' as jsonb)",
          "length(url)",
          List.of(),
          Map.of(
              "created_at",
              ListQuery.Sort.ofTime("created_at"),
              "name",
              ListQuery.Sort.ofText("name")));

  /** An id wins over a name that looks like one. */
  Optional<Registry> lookUp(UUID workspace, String nameOrId) {
    Optional<String> given = Optional.of(nameOrId.strip()).filter(NAME.asMatchPredicate());
    return given
        .filter(Names::looksLikeId)
        .flatMap(id -> one(workspace, "id", UUID.fromString(id)))
        .or(() -> given.flatMap(name -> one(workspace, "name", name)));
  }

  private Optional<Registry> one(UUID workspace, String attribute, Object value) {
    return find("workspaceId = ?1 and " + attribute + " = ?2", workspace, value)
        .firstResultOptional();
  }

  ListQuery.Found find(Caller caller, Query query) {
    if (query.text("status").isPresent()) {
      throw Query.invalid("status", "a registry has none");
    }
    return LIST.run(getSession(), caller, query);
  }

  /** Those that exist, in this order. */
  List<Registry> inOrder(List<UUID> ids) {
    return getSession().findMultiple(Registry.class, ids).stream()
        .filter(Objects::nonNull)
        .toList();
  }

  Registry add(Registry registry) {
    if (count("workspaceId", registry.workspaceId) >= MAX_REGISTRIES) {
      throw ApiError.of(
          429, "QuotaExceeded", "a workspace has at most " + MAX_REGISTRIES + " registries");
    }
    persist(registry);
    flushName(registry);
    return registry;
  }

  /** Changes the row as it now is. Empty if it has been deleted. */
  Optional<Registry> change(UUID id, Consumer<Registry> change) {
    Optional<Registry> found = findByIdOptional(id, PESSIMISTIC_WRITE);
    found.ifPresent(change.andThen(this::flushName));
    return found;
  }

  void remove(UUID id) {
    delete("id", id);
  }

  static ApiError taken(String name) {
    return ApiError.of(409, "Conflict", "name: " + quote(name) + " is taken");
  }

  private void flushName(Registry registry) {
    try {
      flush();
    } catch (ConstraintViolationException e) {
      throw taken(registry.name);
    }
  }
}
