package dev.postern.api.sandbox;

import static jakarta.persistence.LockModeType.PESSIMISTIC_WRITE;
import static java.util.stream.Collectors.toMap;

import dev.postern.api.http.ApiError;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.api.proxyconfig.Submission;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;

/** The configs of sandboxes. Each method is one short transaction. */
@ApplicationScoped
@Transactional
class Configs {
  private static final int MAX_LISTED_BYTES = 64 << 10;
  private static final String CONFIGURED =
      "select s, c.document from Sandbox s join fetch s.node"
          + " join StoredConfig c on c.sandboxId = s.id where ";

  /** A config that is committed, and the binding that it has replaced. */
  record Replacement(Configured now, @Nullable String retiredBinding) {}

  private final Session session;
  private final SpareBindings spares;

  Configs(Session session, SpareBindings spares) {
    this.session = session;
    this.spares = spares;
  }

  Configured of(UUID sandbox) {
    return session
        .createSelectionQuery(CONFIGURED + "s.id = ?1", Configured.class)
        .setParameter(1, sandbox)
        .uniqueResultOptional()
        .orElseThrow(() -> Sandboxes.notFound(sandbox.toString()));
  }

  List<Configured> on(String node, Collection<UUID> ids) {
    return session
        .createSelectionQuery(
            CONFIGURED + "s.node.id = ?1 and s.revision > 0 and s.id in ?2", Configured.class)
        .setParameter(1, node)
        .setParameterList(2, ids)
        .list();
  }

  /** The configs of these sandboxes that are small enough for a listing. */
  Map<UUID, ProxyConfig> listed(List<Sandbox> sandboxes) {
    return session
        .createSelectionQuery(
            "from StoredConfig where sandboxId in ?1 and bytes <= ?2", StoredConfig.class)
        .setParameterList(1, sandboxes.stream().map(sandbox -> sandbox.id).toList())
        .setParameter(2, MAX_LISTED_BYTES)
        .list()
        .stream()
        .collect(toMap(stored -> stored.sandboxId, stored -> stored.document));
  }

  /**
   * Commits a config with its binding. The row's lock puts it in one order with every other change.
   * Empty if it keeps values of {@code seen}, and another config has replaced that one.
   */
  Optional<Replacement> replace(Sandbox seen, Submission submission, @Nullable String binding) {
    Sandbox sandbox = session.find(Sandbox.class, seen.id, PESSIMISTIC_WRITE);
    if (sandbox == null) {
      throw Sandboxes.notFound(seen.name);
    }
    sandbox.checkChangeable();
    String retired = sandbox.bindingId;
    if (!submission.credentials().kept().isEmpty() && !Objects.equals(retired, seen.bindingId)) {
      return Optional.empty();
    }
    if (binding != null && !spares.adopt(binding)) {
      throw ApiError.unavailable("the change took too long, and was not stored");
    }
    if (retired != null) {
      spares.retire(retired, sandbox);
    }
    StoredConfig stored = session.find(StoredConfig.class, seen.id);
    stored.document = submission.replacing(stored.document);
    sandbox.reconfigure(submission, binding);
    return Optional.of(new Replacement(new Configured(sandbox, stored.document), retired));
  }
}
