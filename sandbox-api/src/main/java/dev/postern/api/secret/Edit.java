package dev.postern.api.secret;

import dev.postern.policy.BoundHosts;
import dev.postern.policy.Secret;
import java.util.Optional;

/** A change to one workspace secret. It keeps what is not given, and is deleted if nothing is. */
record Edit(Optional<Secret> value, Optional<BoundHosts> hosts) {
  static final Edit DELETE = new Edit(Optional.empty(), Optional.empty());

  /** For the audit trail. */
  String action() {
    return value.isPresent() ? "secret.write" : hosts.isPresent() ? "secret.bind" : "secret.delete";
  }
}
