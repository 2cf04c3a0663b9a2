package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tests of snapshots share. Each test starts with a registry, and with no snapshot. */
abstract class SnapshotCalls extends EndToEnd {
  static final String SNAPSHOTS = "/v2/sandboxes/snapshots";
  static final String REGISTRIES = "/v2/sandboxes/registries";
  static final long CAPACITY = 256 << 20;
  static final JsonObject NO_SETTINGS = JsonObject.of();

  @RegisterExtension final Servers servers = new Servers(world);
  final ImageRegistry registry = new ImageRegistry(world, servers);
  final String login = registry.register(api, ImageRegistry.HOST);

  @AfterEach
  void removeSnapshotsAndRegistries() {
    ids(REGISTRIES).forEach(id -> api.send("DELETE", REGISTRIES + "/" + id, "").ok());
    ids(SNAPSHOTS + "?created_by=me").forEach(SnapshotCalls::delete);
  }

  static List<String> ids(String listing) {
    return api.get(listing).ok().json().getJsonArray("items").stream()
        .map(item -> ((JsonObject) item).getString("id"))
        .toList();
  }

  static void delete(String snapshot) {
    api.send("DELETE", SNAPSHOTS + "/" + snapshot, "").ok();
  }

  /** A request for a snapshot of one of the registry's images. */
  JsonObject request(String image) {
    return JsonObject.of(
        "name",
        "test",
        "docker_image",
        ImageRegistry.HOST + "/" + image,
        "fs_capacity_bytes",
        CAPACITY,
        "registry_id",
        login);
  }

  /** Pushes an image, and returns its snapshot once that is ready or has failed. */
  JsonObject build(ImageLayer.Blob... layers) {
    registry.push("app", "latest", NO_SETTINGS, layers);
    return build(request("app"));
  }

  static JsonObject build(JsonObject request) {
    return outcome(api.send("POST", SNAPSHOTS, request.encode()));
  }

  static JsonObject capture(Box box) {
    return ready(outcome(api.send("POST", box.path() + "/snapshot", "{\"name\": \"captured\"}")));
  }

  static JsonObject outcome(Api.Reply created) {
    assertThat(created.ok().status()).isEqualTo(201);
    String path = SNAPSHOTS + "/" + created.json().getString("id");
    return await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .until(
            () -> api.get(path).ok().json(),
            snapshot -> !snapshot.getString("status").equals("building"));
  }

  static JsonObject ready(JsonObject snapshot) {
    assertThat(snapshot.getString("status")).as(snapshot.encode()).isEqualTo("ready");
    return snapshot;
  }

  static String failure(JsonObject snapshot) {
    assertThat(snapshot.getString("status")).as(snapshot.encode()).isEqualTo("failed");
    return snapshot.getString("status_message");
  }

  static Box boxOn(JsonObject snapshot) {
    return api.create(
        JsonObject.of("snapshot_id", ready(snapshot).getString("id"), "timeout", 120).encode());
  }

  /** Its folder on the stack's node. */
  static Path folderOf(JsonObject snapshot) {
    return stack.home().resolve("node/snapshots").resolve(snapshot.getString("id"));
  }

  static void awaitFreed(Path folder) {
    await().atMost(Duration.ofSeconds(40)).untilAsserted(() -> assertThat(folder).doesNotExist());
  }
}
