package dev.postern.api.sandbox;

import static dev.postern.api.sandbox.Status.DELETING;
import static dev.postern.api.sandbox.Status.DISCARDED;
import static dev.postern.api.sandbox.Status.PROVISIONING;
import static dev.postern.policy.InvalidInput.quote;
import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import com.google.common.base.Strings;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Page;
import dev.postern.api.node.Nodes;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.proto.SandboxReport;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import io.quarkus.runtime.annotations.RegisterForReflection;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/** The sandbox table. Each method is one short transaction, so none spans a call to a peer. */
@ApplicationScoped
@Transactional
public class Sandboxes implements PanacheRepositoryBase<Sandbox, UUID> {
  private static final List<Status> ENDING = List.of(DELETING, DISCARDED);
  private static final String VISIBLE =
      "from Sandbox s join fetch s.node where s.workspaceId = ?1 and s.status <> DISCARDED ";

  /** As much of a row as a heartbeat is compared with. */
  @RegisterForReflection
  record Summary(UUID id, long revision, Status status) {}

  private final Nodes nodes;

  Sandboxes(Nodes nodes) {
    this.nodes = nodes;
  }

  /** An id wins over a name that looks like one. */
  public Sandbox get(UUID workspace, String nameOrId) {
    return Optional.of(nameOrId)
        .filter(Names::looksLikeId)
        .flatMap(id -> visible(workspace, "s.id", UUID.fromString(id)))
        .or(() ->
            Optional.of(nameOrId)
                .filter(Names::isWellFormed)
                .flatMap(name -> visible(workspace, "s.name", name)))
        .orElseThrow(() -> notFound(nameOrId));
  }

  static ApiError notFound(String nameOrId) {
    return ApiError.of(404, "NotFound", "there is no sandbox " + quote(nameOrId));
  }

  /** Newest first, with one more than the page holds if there is one. */
  List<Sandbox> from(UUID workspace, Page page) {
    return find(VISIBLE + "order by s.createdAt desc, s.id", workspace)
        .range(page.offset(), page.offset() + page.size())
        .list();
  }

  void place(Sandbox sandbox, ProxyConfig config) {
    sandbox.node =
        nodes.leastLoaded().orElseThrow(() -> ApiError.unavailable("no node is up to host it"));
    try {
      persistAndFlush(sandbox);
    } catch (ConstraintViolationException e) {
      throw e.getKind() == ConstraintViolationException.ConstraintKind.UNIQUE
          ? ApiError.of(409, "Conflict", "name: " + quote(sandbox.name) + " is taken")
          : e;
    }
    getEntityManager().persist(StoredConfig.of(sandbox.id, config));
  }

  /** Gives a sandbox its first revision. False if it was deleted meanwhile. */
  boolean publish(UUID id) {
    return update("revision = 1 where id = ?1 and status = ?2", id, PROVISIONING) > 0;
  }

  /** Notes what became of a sandbox. False if it is deleted, or on its way to that. */
  boolean observe(UUID id, Status status, @Nullable String message, Instant at) {
    return update(
            "status = ?2, statusMessage = ?3, updatedAt = ?4, dueAt = null"
                + " where id = ?1 and status not in ?5",
            id,
            status,
            message,
            at,
            ENDING)
        > 0;
  }

  void observe(SandboxReport report) {
    String message = Strings.emptyToNull(report.getMessage().replace('\0', ' '));
    Status.reportedBy(report)
        .ifPresent(
            status -> observe(UUID.fromString(report.getId()), status, message, Sandbox.now()));
  }

  /** Makes deletion the sandbox's goal, for good. Empty if its row has gone already. */
  Optional<Sandbox> end(UUID id, Status ending) {
    Optional<Sandbox> found = findByIdOptional(id, PESSIMISTIC_WRITE);
    found.filter(sandbox -> !sandbox.status.isEnding()).ifPresent(sandbox -> sandbox.end(ending));
    return found;
  }

  boolean isWanted(UUID id) {
    return count("id = ?1 and status not in ?2", id, ENDING) > 0;
  }

  boolean exists(UUID id) {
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
        find("dueAt < ?1 order by dueAt", Instant.now())
            .withLock(PESSIMISTIC_WRITE)
            .range(0, limit - 1)
            .list();
    overdue.forEach(Sandbox::becomeOverdue);
    return overdue.stream().filter(sandbox -> sandbox.status.isEnding()).toList();
  }

  private Optional<Sandbox> visible(UUID workspace, String attribute, Object value) {
    return find(VISIBLE + "and " + attribute + " = ?2", workspace, value).firstResultOptional();
  }
}
