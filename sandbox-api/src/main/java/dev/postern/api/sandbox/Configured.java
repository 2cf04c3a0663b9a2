package dev.postern.api.sandbox;

import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.SandboxSpec;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** A sandbox and its config, as they were at one moment. */
@RegisterForReflection
record Configured(Sandbox sandbox, ProxyConfig config) {
  /** {@code issuer} is the API's origin. */
  SandboxSpec toSpec(String issuer) {
    var spec = SandboxSpec.newBuilder().setId(sandbox.id.toString()).setRevision(sandbox.revision);
    if (sandbox.status.isEnding()) {
      return spec.setGoal(SandboxSpec.Goal.GOAL_DELETED).build();
    }
    spec.setEphemeral(!sandbox.settings.persistent()).setSnapshotId(sandbox.snapshotId.toString());
    if (sandbox.status == Status.STOPPED) {
      return spec.setGoal(SandboxSpec.Goal.GOAL_STOPPED).build();
    }
    var identity =
        CallbackIdentity.newBuilder()
            .setIssuer(issuer)
            .setTenantId(sandbox.workspaceId.toString())
            .setSandboxId(sandbox.id.toString());
    return spec.setGoal(SandboxSpec.Goal.GOAL_RUNNING)
        .setHostname(
            sandbox.name.replace('.', '-')) // or a box named after a host could not reach it
        .setLimits(sandbox.settings.limits())
        .setRules(config.compile(sandbox.bindingId).toBuilder().setIdentity(identity))
        .build();
  }
}
