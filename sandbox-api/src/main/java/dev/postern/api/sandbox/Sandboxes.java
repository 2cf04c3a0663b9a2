package dev.postern.api.sandbox;

import static dev.postern.api.sandbox.Status.DELETING;
import static dev.postern.api.sandbox.Status.DISCARDED;
import static dev.postern.api.sandbox.Status.PROVISIONING;
import static dev.postern.policy.InvalidInput.quote;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.node.Nodes;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.SandboxReport;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import io.quarkus.runtime.annotations.RegisterForReflection;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.exception.ConstraintViolationException;

/** The sandbox table. Each method is one short transaction, so none spans a call to a peer. */
@ApplicationScoped
@Transactional
public class Sandboxes implements PanacheRepositoryBase<Sandbox, UUID> {
  private static final List<Status> ENDING = List.of(DELETING, DISCARDED);
  private static final String VISIBLE =
      "from Sandbox s join fetch s.node where s.workspaceId = ?1 and s.status <> DISCARDED ";

  private static final ListQuery LIST =
      new ListQuery(
          "from sandbox where workspace_id = :workspace and status <> 'DISCARDED'",
          "settings -> 'labels'",
          "length(concat(settings, snapshot_run_config, rule_env_vars)) + coalesce((select least(bytes, 65536) from stored_config where sandbox_id = id), 0)",
          List.of("provisioning", "ready", "failed", "stopped", "deleting"),
          Map.of(
              "created_at",
              ListQuery.Sort.ofTime("created_at"),
              "name",
              ListQuery.Sort.ofText("name"),
              "status",
              ListQuery.Sort.ofText("status"),
              "stopped_at",
              ListQuery.Sort.ofTime("coalesce(stopped_at, 'epoch')"),
              "idle_ttl_seconds",
              ListQuery.Sort.ofNumber("settings -> 'idleTtlSeconds'"),
              "delete_after_stop_seconds",
              ListQuery.Sort.ofNumber("settings -> 'deleteAfterStopSeconds'")));

  /** As much of a row as a heartbeat is compared with. */
  @RegisterForReflection
  record Summary(UUID id, long revision, Status status) {}

  private final Nodes nodes;

  Sandboxes(Nodes nodes) {
    this.nodes = nodes;
  }

  public Sandbox get(UUID workspace, String nameOrId) {
    return lookUp(workspace, nameOrId).orElseThrow(() -> notFound(nameOrId));
  }

  /** An id wins over a name that looks like one. */
  Optional<Sandbox> lookUp(UUID workspace, String nameOrId) {
    return Optional.of(nameOrId)
        .filter(Names::looksLikeId)
        .flatMap(id -> visible(workspace, "s.id", UUID.fromString(id)))
        .or(() ->
            Optional.of(nameOrId)
                .filter(Names::isWellFormed)
                .flatMap(name -> visible(workspace, "s.name", name)));
  }

  static ApiError notFound(String nameOrId) {
    return ApiError.of(404, "NotFound", "there is no sandbox " + quote(nameOrId));
  }

  ListQuery.Found find(Caller caller, Query query) {
    return LIST.run(getSession(), caller, query);
  }

  void place(Sandbox sandbox, ProxyConfig config) {
    sandbox.node = nodes.choose();
    persist(sandbox);
    flushName(sandbox);
    getEntityManager().persist(StoredConfig.of(sandbox.id, config));
    flush();
  }

  /** Changes the row as it now is, in one order with every other change, and returns it. */
  Sandbox change(Sandbox seen, Consumer<Sandbox> change) {
    Sandbox sandbox = getSession().contains(seen) ? seen : lock(seen);
    change.accept(sandbox);
    flushName(sandbox);
    return sandbox;
  }

  Sandbox lock(Sandbox seen) {
    return locked(seen.id).orElseThrow(() -> notFound(seen.name));
  }

  /**
   * Hibernate's own lock reads the row first, and fails if it is deleted before the second
   * statement.
   */
  private Optional<Sandbox> locked(UUID id) {
    return getSession()
        .createNativeQuery("select * from sandbox where id = ?1 for update", Sandbox.class)
        .setParameter(1, id)
        .uniqueResultOptional();
  }

  private void flushName(Sandbox sandbox) {
    try {
      flush();
    } catch (ConstraintViolationException e) {
      throw e.getKind() == ConstraintViolationException.ConstraintKind.UNIQUE
          ? ApiError.of(409, "Conflict", "name: " + quote(sandbox.name) + " is taken")
          : e;
    }
  }

  /** Gives a sandbox its first revision. False if it was deleted meanwhile. */
  boolean publish(UUID id) {
    return update("revision = 1 where id = ?1 and status = ?2", id, PROVISIONING) > 0;
  }

  /** Notes that its first start has succeeded. False if it is deleted, or on its way to that. */
  boolean markCreated(UUID id, Instant at) {
    return update(
                "status = READY, statusMessage = null, updatedAt = ?2, dueAt = null where id = ?1 and status in (PROVISIONING, FAILED)",
                id,
                at)
            > 0
        || isWanted(id);
  }

  void observe(SandboxReport report) {
    Status.reportedBy(report)
        .ifPresent(status ->
            locked(UUID.fromString(report.getId()))
                .ifPresent(sandbox -> sandbox.observe(status, report)));
  }

  void overtake(SandboxReport ahead) {
    locked(UUID.fromString(ahead.getId())).ifPresent(sandbox -> sandbox.overtake(ahead));
  }

  void markLost() {
    getEntityManager()
        .createNativeQuery(
            """
            update sandbox set status = 'FAILED', updated_at = now(), status_message = 'its node is out of reach; it comes back, with its files, when the node does'
            where id in (select sandbox.id from sandbox join node on node.id = node_id where status = 'READY' and not %s for update of sandbox skip locked)
            """
                .formatted(Nodes.IS_LIVE))
        .executeUpdate();
  }

  /** Makes deletion the sandbox's goal, for good. Empty if its row has gone already. */
  Optional<Sandbox> end(UUID id, Status ending) {
    Optional<Sandbox> found = locked(id);
    found.filter(sandbox -> !sandbox.status.isEnding()).ifPresent(sandbox -> sandbox.end(ending));
    return found;
  }

  boolean isWanted(UUID id) {
    return count("id = ?1 and status not in ?2", id, ENDING) > 0;
  }

  public boolean exists(UUID id) {
    return count("id", id) > 0;
  }

  void remove(UUID id) {
    delete("id", id);
  }

  List<Summary> summariesOn(String node) {
    return find("node.id = ?1 and revision > 0", node).project(Summary.class).list();
  }

  /** The current revisions of those of these sandboxes that exist. */
  List<Revision> revisionsOf(Collection<UUID> ids) {
    return list("from Sandbox s join fetch s.node where s.id in ?1", ids).stream()
        .map(Sandbox::current)
        .toList();
  }

  /** Takes up to {@code limit} overdue sandboxes, and returns those that are to be erased. */
  List<Sandbox> claimOverdue(int limit) {
    List<Sandbox> overdue =
        getSession()
            .createNativeQuery(
                "select * from sandbox where due_at < ?1 order by due_at limit ?2 for update skip locked",
                Sandbox.class)
            .setParameter(1, Instant.now())
            .setParameter(2, limit)
            .list();
    overdue.forEach(Sandbox::becomeOverdue);
    return overdue.stream().filter(sandbox -> sandbox.status.isEnding()).toList();
  }

  private Optional<Sandbox> visible(UUID workspace, String attribute, Object value) {
    return find(VISIBLE + "and " + attribute + " = ?2", workspace, value).firstResultOptional();
  }
}
