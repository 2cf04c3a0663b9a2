package dev.postern.api.node;

import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.Optional;

/** The nodes that have called. Times are the database's, so replicas agree on them. */
@ApplicationScoped
@Transactional
public class Nodes implements PanacheRepositoryBase<Node, String> {
  public void heardFrom(NodeAddress node) {
    getEntityManager()
        .createNativeQuery(
            """
            insert into node (id, address, seen_at) values (?1, ?2, now())
            on conflict (id) do update set address = excluded.address, seen_at = now()
            """)
        .setParameter(1, node.id())
        .setParameter(2, node.address())
        .executeUpdate();
  }

  /** The node with the fewest sandboxes, of those that have not missed three heartbeats. */
  public Optional<Node> leastLoaded() {
    return getSession()
        .createNativeQuery(
            """
            select id, address from node where seen_at > now() - interval '35 seconds'
            order by (select count(*) from sandbox where node_id = node.id), seen_at desc limit 1
            """,
            Node.class)
        .uniqueResultOptional();
  }
}
