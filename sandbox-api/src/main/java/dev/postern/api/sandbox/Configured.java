package dev.postern.api.sandbox;

import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.Limits;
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
    var identity =
        CallbackIdentity.newBuilder()
            .setIssuer(issuer)
            .setTenantId(sandbox.workspaceId.toString())
            .setSandboxId(sandbox.id.toString());
    return spec.setGoal(SandboxSpec.Goal.GOAL_RUNNING)
        .setHostname(
            sandbox.name.replace('.', '-')) // or a box named after a host could not reach it
        .setLimits(
            Limits.newBuilder()
                .setCpuMillicores(sandbox.settings.cpuMillicores())
                .setMemBytes(sandbox.settings.memBytes()))
        .setRules(config.compile(sandbox.bindingId).toBuilder().setIdentity(identity))
        .build();
  }
}
