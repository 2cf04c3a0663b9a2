package dev.postern.api.snapshot;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Settings;
import dev.postern.api.workspace.Caller;
import java.util.List;
import java.util.UUID;

/** Reads the two requests that make a snapshot. */
final class SnapshotRequests {
  private static final int MAX_DESCRIPTION_CHARACTERS = 1_024;
  private static final List<String> UNOFFERED =
      List.of("docker_image", "checkpoint", "include_memory", "include", "image_config");

  private SnapshotRequests() {}

  static Snapshot ofImage(Caller caller, Field body, Registries registries) {
    Snapshot snapshot = common(caller, body);
    ImageName image = body.get("docker_image").parse(ImageName::parse);
    snapshot.dockerImage = body.get("docker_image").text().strip();
    snapshot.fsCapacityBytes = Settings.capacity(body.get("fs_capacity_bytes"));
    Field named = body.get("registry_id");
    if (!named.isBlank()) {
      Registry registry =
          registries
              .lookUp(caller.workspace(), named.text())
              .orElseThrow(() -> named.invalid("there is no such registry"));
      if (!registry.host().equals(image.registry())) {
        throw named.invalid(
            "that registry is " + registry.host() + ", and the image is at " + image.registry());
      }
      snapshot.registryId = registry.id;
    }
    return snapshot;
  }

  static Snapshot ofSandbox(Caller caller, Field body, Snapshots.Source source) {
    UNOFFERED.forEach(key -> body.get(key).refuseUnbuilt());
    Snapshot snapshot = common(caller, body);
    snapshot.sourceSandboxId = source.sandbox();
    snapshot.node = source.node();
    snapshot.fsCapacityBytes =
        body.get("fs_capacity_bytes").optional(Settings::capacity).orElse(source.fsCapacityBytes());
    snapshot.runConfig = snapshot.runConfig.over(source.runConfig());
    EnvVars.checkSize(body.get("run_config"), snapshot.runConfig.envVars());
    return snapshot;
  }

  private static Snapshot common(Caller caller, Field body) {
    TaggedName name = TaggedName.read(body);
    var snapshot = new Snapshot();
    snapshot.id = UUID.randomUUID();
    snapshot.workspaceId = caller.workspace();
    snapshot.name = name.name();
    snapshot.tag = name.tagOrLatest();
    snapshot.description =
        body.get("description").optional(SnapshotRequests::description).orElse(null);
    snapshot.labels = Settings.labels(body.get("labels"));
    snapshot.runConfig = RunConfig.read(body.get("run_config"));
    snapshot.createdBy = caller.key();
    snapshot.become(Snapshot.State.BUILDING, null);
    snapshot.createdAt = snapshot.updatedAt;
    return snapshot;
  }

  private static String description(Field field) {
    String text = field.text();
    if (text.codePointCount(0, text.length()) > MAX_DESCRIPTION_CHARACTERS) {
      throw field.invalid("must be at most " + MAX_DESCRIPTION_CHARACTERS + " characters long");
    }
    return text;
  }
}
