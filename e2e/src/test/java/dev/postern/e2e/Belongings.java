package dev.postern.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Some of all that users store, so that a test can see whether it is still there. */
final class Belongings {
  private static final String CONFIG =
      """
      {"access_control": {"allow_list": ["api.test"]},
       "rules": [{"name": "api", "match_hosts": ["api.test"], "headers": [
         {"name": "X-Opaque", "type": "opaque", "value": "an opaque value"},
         {"name": "X-Stored", "type": "workspace_secret", "value": "{KEPT}"}]}]}
      """;

  private Belongings() {}

  static void store(Api api, Internet internet, ImageRegistry registry) {
    api.send(
            "PUT",
            Api.SECRETS + "/KEPT",
            "{\"value\": \"a stored value\", \"configs\": [{\"host_pattern\": \"api.test\"}]}")
        .ok();
    Box running =
        create(
            api,
            "running",
            JsonObject.of(
                "labels", JsonObject.of("team", "a"), "proxy_config", new JsonObject(CONFIG)));
    internet.address("denied.test");
    running
        .run(
            """
            set -e; mkdir /work; echo kept >/work/file; chmod 640 /work/file; ln /work/file /work/link
            rm /usr/bin/jq; rm -r /etc/apt; mkdir /etc/apt; curl https://denied.test
            """)
        .output();

    registry.push(
        "app", "latest", JsonObject.of(), new ImageLayer().file("image", "from the image").gzip());
    snapshot(
        api,
        SnapshotCalls.SNAPSHOTS,
        JsonObject.of(
            "name",
            "pulled",
            "docker_image",
            ImageRegistry.HOST + "/app",
            "fs_capacity_bytes",
            1 << 26,
            "registry_id",
            registry.register(api, ImageRegistry.HOST)));
    Box stopped = create(api, "stopped", JsonObject.of("snapshot_name", "pulled"));
    stopped.upload("/own", "its own").ok();
    snapshot(api, stopped.path() + "/snapshot", JsonObject.of("name", "captured"));
    api.send("POST", stopped.path() + "/stop", "").ok();
  }

  static void assertKept(Api api, Internet internet) {
    Origin origin = internet.https("api.test");
    Map<String, Box> boxes = api.boxes().stream().collect(toMap(Box::name, box -> box));
    assertThat(boxes).containsOnlyKeys("running", "stopped");

    Box running = boxes.get("running");
    assertThat(api.get(running.path()).json().getJsonObject("labels").getString("team"))
        .isEqualTo("a");
    assertThat(
            running
                .run(
                    "cat /work/link; stat -c '%a %h %U' /work/file; ls /etc/apt; command -v jq || true")
                .output())
        .isEqualTo("kept\n640 2 root");
    assertThat(running.events("decision=deny"))
        .map(event -> event.getString("host"))
        .containsExactly("denied.test");
    assertThat(running.status("https://denied.test")).isEqualTo(403);
    running.run("curl -f https://api.test").output();
    assertThat(origin.onlyRequest().header("X-Opaque")).isEqualTo("an opaque value");
    assertThat(origin.onlyRequest().header("X-Stored")).isEqualTo("a stored value");
    assertThat(
            api.send(
                    "POST",
                    Api.BOXES,
                    "{\"proxy_config\": %s}".formatted(CONFIG.replace("api.test", "other.test")))
                .body())
        .contains("is bound to other hosts");

    assertThat(boxes.get("stopped").status()).isEqualTo("stopped");
    snapshot(api, boxes.get("stopped").path() + "/snapshot", JsonObject.of("name", "again"));
    for (Box box :
        List.of(
            boxes.get("stopped"),
            create(api, "a", JsonObject.of("snapshot_name", "captured")),
            create(api, "b", JsonObject.of("snapshot_name", "again")))) {
      assertThat(box.download("/image")).isEqualTo("from the image");
      assertThat(box.download("/own")).isEqualTo("its own");
    }
    assertThat(api.get(SnapshotCalls.REGISTRIES).body()).contains(ImageRegistry.HOST);
  }

  private static Box create(Api api, String name, JsonObject more) {
    return api.create(more.put("name", name).put("idle_ttl_seconds", 0).encode());
  }

  private static void snapshot(Api api, String target, JsonObject request) {
    String path =
        SnapshotCalls.SNAPSHOTS
            + "/"
            + api.send("POST", target, request.encode()).ok().json().getString("id");
    SnapshotCalls.ready(
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> api.get(path).json(),
                found -> !found.getString("status").equals("building")));
  }
}
