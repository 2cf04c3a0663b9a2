package dev.postern.api.node;

import dev.postern.proto.SandboxSpec;
import java.util.Map;
import java.util.UUID;

/** Why a node is asked to apply revisions, and what that lets it skip. */
public sealed interface Occasion {
  record Change() implements Occasion {}

  /** The sandboxes are about to be used, so their idle time starts again. */
  record Use() implements Occasion {}

  /** Each revision differs from the previous one in workspace secrets alone. */
  record NewSecrets(Map<UUID, Long> previous) implements Occasion {}

  /** Of one sandbox, as just committed. */
  record NewSpec(SandboxSpec spec) implements Occasion {}
}
