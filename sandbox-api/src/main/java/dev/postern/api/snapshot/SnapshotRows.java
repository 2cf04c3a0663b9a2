package dev.postern.api.snapshot;

import static dev.postern.api.snapshot.Snapshot.State.BUILDING;
import static dev.postern.api.snapshot.Snapshot.State.DELETED;
import static dev.postern.api.snapshot.Snapshot.State.READY;
import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.sandbox.Names;
import dev.postern.api.workspace.Caller;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** The snapshot table. Each method is one short transaction. */
@ApplicationScoped
@Transactional
class SnapshotRows implements PanacheRepositoryBase<Snapshot, UUID> {
  private static final int MAX_SNAPSHOTS = 10_000;
  private static final int MAX_BUILDING = 16;
  private static final String VISIBLE =
      "(workspaceId = ?1 or workspaceId is null) and status <> DELETED";
  private static final ListQuery LIST =
      new ListQuery(
          "from snapshot where (workspace_id = :workspace or workspace_id is null) and status <> 'DELETED'",
          "labels",
          "length(concat(labels, run_config))",
          List.of("building", "ready", "failed", "deleting"),
          Map.of(
              "created_at",
              ListQuery.Sort.ofTime("created_at"),
              "name",
              ListQuery.Sort.ofText("name"),
              "status",
              ListQuery.Sort.ofText("status")));

  /**
   * By id, or as {@code name[:tag]}. A ready snapshot comes before one that wants its tag, and a
   * bare name falls back to the newest ready one with no tag.
   */
  Optional<Snapshot> lookUp(UUID workspace, String reference) {
    if (Names.looksLikeId(reference.strip())) {
      return find(VISIBLE + " and id = ?2", workspace, UUID.fromString(reference.strip()))
          .firstResultOptional();
    }
    return TaggedName.parse(reference)
        .flatMap(wanted ->
            find(
                    VISIBLE
                        + " and name = ?2 and (tag = ?3 or (tag is null and status = READY and ?4 = true))"
                        + " order by case when status = READY then 0 else 1 end, tag nulls last, createdAt desc",
                    workspace,
                    wanted.name(),
                    wanted.tagOrLatest(),
                    wanted.tag().isEmpty())
                .firstResultOptional());
  }

  List<Snapshot> named(UUID workspace, String name) {
    return list(VISIBLE + " and name = ?2 order by tag", workspace, name);
  }

  ListQuery.Found find(Caller caller, Query query) {
    return LIST.run(getSession(), caller, query);
  }

  /** Those that exist, in this order. */
  List<Snapshot> inOrder(List<UUID> ids) {
    return getSession().findMultiple(Snapshot.class, ids).stream()
        .filter(Objects::nonNull)
        .toList();
  }

  Optional<Snapshot> byId(UUID id) {
    return findByIdOptional(id);
  }

  void add(UUID workspace, Snapshot snapshot) {
    if (count("workspaceId = ?1 and status = ?2", workspace, BUILDING) >= MAX_BUILDING
        || count("workspaceId = ?1 and status <> ?2", workspace, DELETED) >= MAX_SNAPSHOTS) {
      throw ApiError.of(
          429,
          "QuotaExceeded",
          "a workspace has at most %d snapshots, and builds at most %d at once"
              .formatted(MAX_SNAPSHOTS, MAX_BUILDING));
    }
    persist(snapshot);
  }

  void markDeleted(UUID id) {
    findByIdOptional(id, PESSIMISTIC_WRITE).ifPresent(snapshot -> snapshot.become(DELETED, null));
  }

  /** Changes a snapshot that is building, and returns it if it still is. */
  Optional<Snapshot> whileBuilding(UUID id, Consumer<Snapshot> change) {
    Optional<Snapshot> found =
        findByIdOptional(id, PESSIMISTIC_WRITE).filter(row -> row.status == BUILDING);
    found.ifPresent(change);
    found
        .filter(row -> row.status == READY && row.workspaceId != null && row.tag != null)
        .ifPresent(this::takeTag);
    return found.filter(row -> row.status == BUILDING);
  }

  private void takeTag(Snapshot ready) {
    update(
        "tag = null where workspaceId = ?1 and name = ?2 and tag = ?3 and (createdAt, id) < (?4, ?5)",
        ready.workspaceId,
        ready.name,
        ready.tag,
        ready.createdAt,
        ready.id);
  }

  /** Takes over the builds that no replica is following. */
  List<UUID> claimOverdue() {
    List<Snapshot> overdue =
        find("dueAt < ?1 order by id", Instant.now()).withLock(PESSIMISTIC_WRITE).list();
    overdue.forEach(snapshot -> snapshot.dueAt = Instant.now().plus(Builds.LEASE));
    return overdue.stream().map(snapshot -> snapshot.id).toList();
  }

  /** If that node makes it, or has a sandbox that starts from it. */
  Optional<Snapshot> neededBy(String node, UUID id) {
    return find(
            "from Snapshot s where s.id = ?1 and (s.node.id = ?2 or exists (from Sandbox b where b.snapshotId = s.id and b.node.id = ?2))",
            id,
            node)
        .firstResultOptional();
  }

  /** The pause is for a create that found its snapshot just before the delete. */
  List<UUID> unused(List<UUID> ids) {
    return getSession()
        .createSelectionQuery(
            "select s.id from Snapshot s where s.id in ?1 and s.status in (DELETED, FAILED) and s.updatedAt < ?2"
                + " and not exists (from Sandbox b where b.snapshotId = s.id)",
            UUID.class)
        .setParameter(1, ids)
        .setParameter(2, Instant.now().minusSeconds(5))
        .list();
  }
}
