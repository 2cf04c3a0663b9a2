package dev.postern.api.sandbox;

import static java.util.stream.Collectors.toSet;

import dev.postern.api.http.ApiError;
import dev.postern.api.node.Occasion;
import dev.postern.api.secret.SecretsClient;
import io.quarkus.virtual.threads.VirtualThreads;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Destroys spare bindings, and the opaque values in them. */
@Singleton
class Retirement {
  private static final Logger LOG = Logger.getLogger(Retirement.class);

  private final Sandboxes sandboxes;
  private final SpareBindings spares;
  private final SecretsClient secrets;
  private final Enforcement enforcement;
  private final ExecutorService threads;

  Retirement(
      Sandboxes sandboxes,
      SpareBindings spares,
      SecretsClient secrets,
      Enforcement enforcement,
      @VirtualThreads ExecutorService threads) {
    this.sandboxes = sandboxes;
    this.spares = spares;
    this.secrets = secrets;
    this.enforcement = enforcement;
    this.threads = threads;
  }

  /** For a binding that no node will ask for again. Nobody need wait for it. */
  void destroySoon(@Nullable String binding) {
    if (binding != null) {
      threads.execute(() -> destroy(binding));
    }
  }

  /** Destroys those whose sandbox is gone, or has its current config in force. */
  void sweep(int limit) {
    List<SpareBinding> overdue = spares.claimOverdue(limit);
    if (overdue.isEmpty()) {
      return;
    }
    List<Revision> revisions =
        sandboxes.revisionsOf(overdue.stream().map(spare -> spare.sandboxId).toList());
    Set<UUID> behind =
        enforcement.missed(revisions, new Occasion.Change()).stream()
            .map(Revision::sandbox)
            .collect(toSet());
    overdue.stream()
        .filter(spare -> !behind.contains(spare.sandboxId))
        .forEach(spare -> destroy(spare.id));
  }

  private void destroy(String binding) {
    try {
      secrets.release(binding);
      spares.forget(binding);
    } catch (ApiError e) {
      LOG.warnf("Binding %s is not destroyed yet: %s", binding, e.getMessage());
    }
  }
}
