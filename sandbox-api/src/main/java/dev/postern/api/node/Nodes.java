package dev.postern.api.node;

import dev.postern.api.http.ApiError;
import dev.postern.proto.Room;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** The nodes that have called. Times are the database's, so replicas agree on them. */
@ApplicationScoped
@Transactional
public class Nodes implements PanacheRepositoryBase<Node, String> {
  /** A node that has missed three heartbeats is lost. */
  public static final Duration SILENCE = Duration.ofSeconds(35);

  public static final String IS_LIVE =
      "seen_at > now() - interval '" + SILENCE.toSeconds() + " seconds'";

  private static final String HELD = "(select count(*) from sandbox where node_id = node.id)";

  /** Any number, that nothing else in the database locks. */
  private static final int PLACEMENT_LOCK = 7_400;

  public void heardFrom(NodeAddress node, Room room) {
    getEntityManager()
        .createNativeQuery(
            """
            insert into node (id, address, max_sandboxes, shortage, seen_at) values (?1, ?2, ?3, nullif(?4, ''), now())
            on conflict (id) do update
            set (address, max_sandboxes, shortage, seen_at) = (excluded.address, excluded.max_sandboxes, excluded.shortage, now())
            """)
        .setParameter(1, node.id())
        .setParameter(2, node.address())
        .setParameter(3, room.getMaxSandboxes())
        .setParameter(4, room.getShortage())
        .executeUpdate();
  }

  /** The live node with room for the most sandboxes more, if one takes any. */
  public Optional<Node> roomiest() {
    return getSession()
        .createNativeQuery(
            """
            select id, address from (select *, max_sandboxes - %s as room from node) node
            where %s and not draining and shortage is null and room > 0 order by room desc, seen_at desc limit 1
            """
                .formatted(HELD, IS_LIVE),
            Node.class)
        .uniqueResultOptional();
  }

  /**
   * For a sandbox that the caller's transaction adds. Others wait for it, so that none overfills a
   * node.
   */
  public Node choose() {
    lockPlacement();
    return roomiest().orElseThrow(this::whyNone);
  }

  /**
   * A sandbox that is being placed meanwhile is either committed before this returns, or goes
   * elsewhere.
   */
  void setDraining(String id, boolean draining) {
    lockPlacement();
    getEntityManager()
        .createNativeQuery("update node set draining = ?2 where id = ?1")
        .setParameter(1, id)
        .setParameter(2, draining)
        .executeUpdate();
  }

  List<NodeView> views() {
    return getSession()
        .createNativeQuery(
            "select id, address, %s, draining, shortage, %s, max_sandboxes, seen_at from node order by address, id"
                .formatted(IS_LIVE, HELD),
            Object[].class)
        .list()
        .stream()
        .map(row ->
            new NodeView(
                (String) row[0],
                (String) row[1],
                (Boolean) row[2],
                (Boolean) row[3],
                (String) row[4],
                (Long) row[5],
                (Integer) row[6],
                (Instant) row[7]))
        .toList();
  }

  List<NodeView.Held> sandboxesOn(String id) {
    return getSession()
        .createNativeQuery(
            "select s.id, s.name, w.name as workspace, lower(status) from sandbox s join workspace w on w.id = workspace_id where node_id = ?1 order by 3, 2",
            Object[].class)
        .setParameter(1, id)
        .list()
        .stream()
        .map(row ->
            new NodeView.Held((UUID) row[0], (String) row[1], (String) row[2], (String) row[3]))
        .toList();
  }

  private void lockPlacement() {
    getSession()
        .createNativeQuery(
            "select 1 from pg_advisory_xact_lock(" + PLACEMENT_LOCK + ")", Integer.class)
        .getSingleResult();
  }

  /** SDKs tell the kind of quota from the words "sandbox limit". */
  private ApiError whyNone() {
    List<NodeView> live = views().stream().filter(NodeView::live).toList();
    if (live.isEmpty()) {
      return ApiError.unavailable("no node is up to host it");
    }
    String reasons =
        live.stream()
            .map(NodeView::whyFull)
            .distinct()
            .sorted()
            .collect(Collectors.joining(", or "));
    return ApiError.of(429, "QuotaExceeded", "no node has room: each " + reasons);
  }
}
