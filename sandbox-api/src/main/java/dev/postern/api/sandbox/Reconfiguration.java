package dev.postern.api.sandbox;

import dev.postern.api.http.ApiError;
import dev.postern.api.proxyconfig.Credentials;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.api.sandbox.Configs.Replacement;
import dev.postern.api.secret.SecretsClient;
import dev.postern.proto.BindReply;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Replaces a sandbox's config: writes a new binding beside the old, commits the config with it, has
 * the node enforce it, and destroys the old binding.
 *
 * <p>The commit is the only step that changes the sandbox, so a crash leaves one config or the
 * other whole. The binding that is left over is a {@link SpareBinding}.
 */
@Singleton
class Reconfiguration {
  private final Configs configs;
  private final SpareBindings spares;
  private final SecretsClient secrets;
  private final Enforcement enforcement;
  private final Retirement retirement;

  Reconfiguration(
      Configs configs,
      SpareBindings spares,
      SecretsClient secrets,
      Enforcement enforcement,
      Retirement retirement) {
    this.configs = configs;
    this.spares = spares;
    this.secrets = secrets;
    this.enforcement = enforcement;
    this.retirement = retirement;
  }

  Configured apply(Sandbox sandbox, Submission submission) {
    sandbox.checkChangeable();
    Replacement stored =
        submission.credentials().kept().isEmpty()
            ? store(sandbox, submission).orElseThrow()
            : storeKeepingValues(sandbox, submission);
    if (!enforcement.missed(List.of(stored.now().sandbox().current())).isEmpty()) {
      throw ApiError.unavailable(
          "the config is stored, but not yet enforced; the sandbox's node will catch up, and this"
              + " call is safe to repeat");
    }
    retirement.destroySoon(stored.retiredBinding());
    return stored.now();
  }

  /** A value is kept only from the config that it was checked against, so a race starts over. */
  private Replacement storeKeepingValues(Sandbox sandbox, Submission submission) {
    Instant deadline = Instant.now().plus(Enforcement.USUAL_WAIT);
    while (Instant.now().isBefore(deadline)) {
      Configured seen = configs.of(sandbox.id);
      submission.checkKeptValues(seen.config());
      Optional<Replacement> stored = store(seen.sandbox(), submission);
      if (stored.isPresent()) {
        return stored.get();
      }
    }
    throw ApiError.unavailable("other changes kept overtaking this one, so it was not stored");
  }

  /** Empty if another change has replaced the values that this one keeps. */
  private Optional<Replacement> store(Sandbox seen, Submission submission) {
    Credentials credentials = submission.credentials();
    if (credentials.isEmpty()) {
      return configs.replace(seen, submission, null);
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
    Optional<Replacement> stored = configs.replace(seen, submission, binding);
    if (stored.isEmpty()) {
      retirement.destroySoon(binding);
    }
    return stored;
  }
}
