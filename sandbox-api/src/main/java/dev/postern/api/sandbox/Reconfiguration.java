package dev.postern.api.sandbox;

import dev.postern.api.ApiConfig;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Occasion;
import dev.postern.api.proxyconfig.Credentials;
import dev.postern.api.sandbox.Configs.Replacement;
import dev.postern.api.secret.SecretsClient;
import dev.postern.api.workspace.Actor;
import dev.postern.proto.BindReply;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Changes a sandbox. For a new config it writes a new binding beside the old, commits the config
 * with it, has the node enforce it, and destroys the old binding.
 *
 * <p>The commit is the only step that changes the sandbox, so a crash leaves one config or the
 * other whole. The binding that is left over is a {@link SpareBinding}.
 */
@Singleton
class Reconfiguration {
  private final Sandboxes sandboxes;
  private final Configs configs;
  private final SpareBindings spares;
  private final SecretsClient secrets;
  private final Enforcement enforcement;
  private final Retirement retirement;
  private final String issuer;

  Reconfiguration(
      Sandboxes sandboxes,
      Configs configs,
      SpareBindings spares,
      SecretsClient secrets,
      Enforcement enforcement,
      Retirement retirement,
      ApiConfig config) {
    this.sandboxes = sandboxes;
    this.configs = configs;
    this.spares = spares;
    this.secrets = secrets;
    this.enforcement = enforcement;
    this.retirement = retirement;
    issuer = ApiConfig.originOf(config.publicUrl());
  }

  Configured apply(Sandbox sandbox, UpdateRequest request) {
    sandbox.checkChangeable();
    Replacement stored;
    if (request.proxy().isEmpty()) {
      stored = new Replacement(configs.of(sandboxes.change(sandbox, request::applyTo).id), null);
    } else if (request.proxy().get().credentials().kept().isEmpty()) {
      stored = store(sandbox, request).orElseThrow();
    } else {
      stored = storeKeepingValues(sandbox, request);
    }
    Actor.of(request.key(), sandbox.workspaceId)
        .did(request.proxy().isEmpty() ? "box.update" : "box.configure", sandbox.id);
    var occasion = new Occasion.NewSpec(stored.now().toSpec(issuer));
    if (!enforcement.missed(List.of(stored.now().sandbox().current()), occasion).isEmpty()) {
      throw ApiError.unavailable(
          "the change is stored, but not yet enforced; the sandbox's node will catch up, and this"
              + " call is safe to repeat");
    }
    retirement.destroySoon(stored.retiredBinding());
    return stored.now();
  }

  /** A value is kept only from the config that it was checked against, so a race starts over. */
  private Replacement storeKeepingValues(Sandbox sandbox, UpdateRequest request) {
    Instant deadline = Instant.now().plus(Enforcement.USUAL_WAIT);
    while (Instant.now().isBefore(deadline)) {
      Configured seen = configs.of(sandbox.id);
      request.proxy().orElseThrow().checkKeptValues(seen.config());
      Optional<Replacement> stored = store(seen.sandbox(), request);
      if (stored.isPresent()) {
        return stored.get();
      }
    }
    throw ApiError.unavailable("other changes kept overtaking this one, so it was not stored");
  }

  /** Empty if another change has replaced the values that this one keeps. */
  private Optional<Replacement> store(Sandbox seen, UpdateRequest request) {
    Credentials credentials = request.proxy().orElseThrow().credentials();
    if (credentials.isEmpty()) {
      return configs.replace(seen, request, null);
    }
    String binding = spares.reserve(seen.id);
    BindReply reply = secrets.bind(seen.bindRequest(credentials, binding));
    if (reply.getRefusalsCount() > 0) {
      spares.forget(binding);
      throw credentials.explain(reply.getRefusalsMap());
    }
    if (reply.getKeptValuesMissing()) {
      spares.forget(binding);
      Sandbox current = configs.of(seen.id).sandbox();
      current.checkChangeable();
      if (Objects.equals(current.bindingId, seen.bindingId)) {
        throw credentials.kept().lost();
      }
      return Optional.empty();
    }
    Optional<Replacement> stored = configs.replace(seen, request, binding);
    if (stored.isEmpty()) {
      retirement.destroySoon(binding);
    }
    return stored;
  }
}
