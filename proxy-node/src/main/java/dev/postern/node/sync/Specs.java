package dev.postern.node.sync;

import dev.postern.proto.SandboxSpec;
import java.util.Optional;
import java.util.UUID;

/** What the API says that sandboxes should be. */
interface Specs {
  /** Empty if the sandbox is unknown, or on another node. Throws if the API can't be reached. */
  Optional<SandboxSpec> fetch(UUID id);
}
