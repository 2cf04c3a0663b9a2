package dev.postern.api.sandbox;

import dev.postern.api.http.ApiError;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.proto.RuleSet;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;

/** The configs of sandboxes. Each method is one short transaction. */
@ApplicationScoped
@Transactional
public class Configs {
  private static final int MAX_LISTED_BYTES = 64 << 10;
  private static final long GROWTH = 12;
  private static final String CONFIGURED =
      "select s, c.document from Sandbox s join fetch s.node"
          + " join StoredConfig c on c.sandboxId = s.id where ";

  /** A config that is committed, and the binding that it has replaced. */
  record Replacement(Configured now, @Nullable String retiredBinding) {}

  private final Session session;
  private final SpareBindings spares;
  private final Sandboxes sandboxes;

  Configs(Session session, SpareBindings spares, Sandboxes sandboxes) {
    this.sandboxes = sandboxes;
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

  /** About how much memory its config takes once it is loaded. */
  public long memoryOf(UUID sandbox) {
    return GROWTH
        * session
            .createSelectionQuery(
                "select bytes from StoredConfig where sandboxId = ?1", Integer.class)
            .setParameter(1, sandbox)
            .uniqueResultOptional()
            .orElse(0);
  }

  public RuleSet rulesOf(UUID sandbox) {
    Configured box = of(sandbox);
    return box.config().compile(box.sandbox().bindingId);
  }

  List<Configured> on(String node, Collection<UUID> ids) {
    return session
        .createSelectionQuery(
            CONFIGURED + "s.node.id = ?1 and s.revision > 0 and s.id in ?2", Configured.class)
        .setParameter(1, node)
        .setParameterList(2, ids)
        .list();
  }

  /** Those of these that still exist, in order, each with its config if that suits a listing. */
  <T> List<T> listed(List<UUID> ids, BiFunction<Sandbox, @Nullable ProxyConfig, T> view) {
    var views = new HashMap<UUID, T>();
    for (Object[] row :
        session
            .createSelectionQuery(
                "select s, c.document from Sandbox s join fetch s.node left join StoredConfig c on c.sandboxId = s.id and c.bytes <= ?2 where s.id in ?1",
                Object[].class)
            .setParameterList(1, ids)
            .setParameter(2, MAX_LISTED_BYTES)
            .setReadOnly(true)
            .list()) {
      Sandbox sandbox = (Sandbox) row[0];
      views.put(sandbox.id, view.apply(sandbox, (ProxyConfig) row[1]));
    }
    return ids.stream().map(views::get).filter(Objects::nonNull).toList();
  }

  /**
   * Commits a config with its binding. The row's lock puts it in one order with every other change.
   * Empty if it keeps values of {@code seen}, and another config has replaced that one.
   */
  Optional<Replacement> replace(Sandbox seen, UpdateRequest request, @Nullable String binding) {
    Submission submission = request.proxy().orElseThrow();
    Sandbox sandbox = sandboxes.lock(seen);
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
    sandbox.use(submission, binding);
    sandboxes.change(sandbox, request::applyTo);
    return Optional.of(new Replacement(new Configured(sandbox, stored.document), retired));
  }
}
