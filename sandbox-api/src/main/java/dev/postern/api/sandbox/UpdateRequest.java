package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import dev.postern.api.proxyconfig.Submission;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The body of a {@code PATCH}. What can't change may be sent as it stands, so that a client can
 * send back the box that it read.
 *
 * @param key the id of the API key that sent it
 */
record UpdateRequest(Field body, UUID key, Optional<Submission> proxy) {
  /** Checks it against the sandbox as it was just read. */
  static UpdateRequest read(Field body, UUID key, Sandbox sandbox) {
    CreateRequest.refuseUnoffered(body);
    for (String field : List.of("snapshot_id", "snapshot_name", "snapshot")) {
      if (!body.get(field).isBlank()
          && !body.get(field).text().equals(sandbox.snapshotId.toString())) {
        throw body.get(field).invalid("a sandbox's snapshot can't change");
      }
    }
    var _ = Names.read(body.get("name"));
    var _ = sandbox.settings.changedBy(body);
    return new UpdateRequest(
        body,
        key,
        Optional.of(Submission.read(body)).filter(_ -> body.get("proxy_config").isPresent()));
  }

  /** All but the config. The row is locked, so no other change is lost. */
  void applyTo(Sandbox sandbox) {
    sandbox.change(
        Names.read(body.get("name")).orElse(sandbox.name), sandbox.settings.changedBy(body), key);
  }
}
