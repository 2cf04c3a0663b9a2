package dev.postern.api.workspace;

import static java.util.Objects.requireNonNull;

import dev.postern.api.http.Allowance;
import dev.postern.api.http.ApiError;
import jakarta.enterprise.context.RequestScoped;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who makes the current request. */
@RequestScoped
public class Caller {
  private final Allowance allowance;
  private @Nullable ApiKey key;

  public Caller(Allowance allowance) {
    this.allowance = allowance;
  }

  public Allowance allowance() {
    return allowance;
  }

  public UUID workspace() {
    return admitted().workspaceId;
  }

  /** The id of the API key. */
  public UUID key() {
    return admitted().id;
  }

  public Actor actor() {
    return Actor.of(key(), workspace());
  }

  /** Refuses a key that is for boxes alone. */
  public void requireSecretsScope() {
    if (admitted().scope != Scope.ALL) {
      throw ApiError.forbidden("this API key is for boxes alone, and can't manage secrets");
    }
  }

  void admit(ApiKey key) {
    this.key = key;
    allowance.chargeTo(key.workspaceId);
  }

  private ApiKey admitted() {
    return requireNonNull(key, "the request was not authenticated");
  }
}
