package dev.postern.api.node;

import dev.postern.proto.SandboxSpec;

/** Why a node is asked to apply revisions, and what that lets it skip. */
public sealed interface Occasion {
  record Change() implements Occasion {}

  /** The sandboxes are about to be used, so their idle time starts again. */
  record Use() implements Occasion {}

  /** Each revision differs from the one before it in workspace secrets alone. */
  record NewSecrets() implements Occasion {}

  /** Of one sandbox, as just committed. */
  record NewSpec(SandboxSpec spec) implements Occasion {}
}
