package dev.postern.api.sandbox;

import static java.util.stream.Collectors.toMap;

import dev.postern.api.node.NodeAddress;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.hibernate.Session;

/** The sandboxes that use a workspace secret, and that a node may have resolved it for. */
@ApplicationScoped
@Transactional
public class SecretUsers {
  private static final String USERS =
      """
      select id from sandbox
      where workspace_id = ?1 and secret_keys && cast(?2 as text[]) and revision > 0 and status <> 'DISCARDED'
      """;

  /** New revisions, and by sandbox those that they follow. */
  public record Revised(List<Revision> revisions, Map<UUID, Long> previous) {}

  private final Session session;

  SecretUsers(Session session) {
    this.session = session;
  }

  public boolean exist(UUID workspace, String key) {
    return session
        .createNativeQuery("select exists (" + USERS + ")", Boolean.class)
        .setParameter(1, workspace)
        .setParameter(2, new String[] {key})
        .getSingleResult();
  }

  /**
   * Gives each a new revision, and also those whose node may still enforce a config that used it.
   * Rows are locked in order, so two writers can't deadlock.
   */
  public Revised revise(UUID workspace, List<String> keys) {
    List<Object[]> rows =
        session
            .createNativeQuery(
                """
                with users as (
                  select id, revision as previous from sandbox where workspace_id = ?1 and id in (
                    %s union select sandbox_id from spare_binding where secret_keys && cast(?2 as text[]))
                  order by id for update)
                update sandbox set revision = greatest(revision + 1, ?3) from users, node
                where sandbox.id = users.id and node.id = node_id
                returning sandbox.id, revision, node_id, address, status, previous
                """
                    .formatted(USERS),
                Object[].class)
            .setParameter(1, workspace)
            .setParameter(2, keys.toArray(String[]::new))
            .setParameter(3, Sandbox.clock())
            .list();
    return new Revised(
        rows.stream()
            .map(row ->
                new Revision(
                    (UUID) row[0],
                    (Long) row[1],
                    new NodeAddress((String) row[2], (String) row[3]),
                    Status.valueOf((String) row[4])))
            .toList(),
        rows.stream().collect(toMap(row -> (UUID) row[0], row -> (Long) row[5])));
  }
}
