package dev.postern.api.workspace;

import static java.util.Objects.requireNonNull;

import jakarta.enterprise.context.RequestScoped;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who makes the current request. */
@RequestScoped
public class Caller {
  private @Nullable UUID workspace;

  public UUID workspace() {
    return requireNonNull(workspace, "the request was not authenticated");
  }

  void admitTo(UUID workspace) {
    this.workspace = workspace;
  }
}
