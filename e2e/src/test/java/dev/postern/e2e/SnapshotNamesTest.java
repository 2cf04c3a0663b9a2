package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Names, tags, lists and refusals. */
class SnapshotNamesTest extends SnapshotCalls {
  @BeforeEach
  void pushAnImage() {
    registry.push("app", "latest", NO_SETTINGS, new ImageLayer().gzip());
  }

  @Test
  void aTagMovesToTheNewestSnapshotThatIsReady() {
    String old = make("team/tools", "");
    String latest = make(" Team/Tools ", "latest");
    String pinned = make("team/tools:v1", "");
    failure(build(request("missing").put("name", "team/tools")));

    assertThat(
            Stream.of("team%2Ftools", "team/tools:latest", "team%2Ftools%3Av1", old)
                .map(reference -> get(reference).getString("id")))
        .containsExactly(latest, latest, pinned, old);
    assertThat(get(old).getJsonArray("tags")).isEmpty();
    assertThat(api.get(SNAPSHOTS + "-by-name/team%2Ftools").json().getJsonArray("tags"))
        .containsExactly(
            JsonObject.of("tag", "latest", "snapshot_id", latest),
            JsonObject.of("tag", "v1", "snapshot_id", pinned));
    Box box = api.create("{\"snapshot_name\": \"team/tools:v1\"}");
    assertThat(api.get(box.path()).json().getString("snapshot_id")).isEqualTo(pinned);

    delete("team%2Ftools");
    assertThat(api.get(SNAPSHOTS + "/" + latest).status()).isEqualTo(404);
    assertThat(get("team%2Ftools").getString("id")).isEqualTo(old);
    assertThat(api.get(SNAPSHOTS + "-by-name/other").status()).isEqualTo(404);
  }

  @Test
  void listsFilterSortAndPage() {
    String b = make("list-b", "");
    String a =
        ready(build(request("app").put("name", "list-a").put("labels", Map.of("k", "v"))))
            .getString("id");
    String failed = build(request("missing").put("name", "list-c")).getString("id");
    String mine = SNAPSHOTS + "?name_contains=LIST-";

    assertThat(ids(mine)).containsExactly(failed, a, b);
    assertThat(ids(mine + "&label=k%3Dv")).containsExactly(a);
    assertThat(ids(mine + "&status=failed")).containsExactly(failed);
    String paged = mine + "&sort_by=name&sort_order=asc&page_size=2";
    assertThat(ids(paged)).containsExactly(a, b);
    assertThat(ids(paged + "&cursor=" + api.get(paged).json().getString("next_cursor")))
        .containsExactly(failed);
    assertThat(api.get(SNAPSHOTS).json().getJsonArray("snapshots").encode())
        .contains("system/default");
    assertThat(api.send("DELETE", SNAPSHOTS + "/system%2Fdefault", "").status()).isEqualTo(403);
  }

  @Test
  void whatIsWrongOrNotOfferedIsRefusedByName() {
    Map.of(
            "name",
            "system/mine",
            "tag",
            "a b",
            "docker_image",
            "Python:3",
            "fs_capacity_bytes",
            5,
            "registry_id",
            "none",
            "description",
            "x".repeat(1_025))
        .forEach((key, value) -> assertRefused(SNAPSHOTS, request("app"), key, value));
    String capture = api.box().path() + "/snapshot";
    Map.of(
            "docker_image",
            "built:1",
            "checkpoint",
            "c",
            "include_memory",
            true,
            "include",
            List.of("all"),
            "image_config",
            Map.of("cmd", List.of("x")))
        .forEach((key, value) -> assertRefused(capture, JsonObject.of("name", "x"), key, value));
    var login = JsonObject.of("name", "twice", "url", "ghcr.io", "username", "u", "password", "p");
    Map.of(
            "auth_type",
            "AWS_ROLE",
            "aws_role_arn",
            "arn",
            "url",
            "http://plain.test",
            "password",
            "",
            "name",
            "a/b")
        .forEach((key, value) -> assertRefused(REGISTRIES, login, key, value));
    assertRefused(Api.BOXES, JsonObject.of("snapshot_id", "a"), "snapshot", "b");

    api.send("POST", REGISTRIES, login.encode()).ok();
    assertThat(api.send("POST", REGISTRIES, login.encode()).status()).isEqualTo(409);
    assertThat(api.send("POST", Api.BOXES, "{\"snapshot_name\": \"none\"}").status())
        .isEqualTo(400);
  }

  @Test
  void anotherWorkspaceSeesAndUsesNoneOfThem() {
    String id = make("private", "");
    var operator = new Api(api.endpoint(), Host.read(stack.home().resolve("operator-key")).strip());
    String workspaces = "/api/v1/operator/workspaces";
    operator.send("POST", workspaces, "{\"name\": \"snapshot-stranger\"}").ok();
    var stranger =
        new Api(
            api.endpoint(),
            operator
                .send("POST", workspaces + "/snapshot-stranger/keys", "{\"scope\": \"all\"}")
                .ok()
                .json()
                .getString("key"));

    for (String path :
        List.of(SNAPSHOTS + "/" + id, SNAPSHOTS + "/private", REGISTRIES + "/" + login)) {
      assertThat(List.of(stranger.get(path).status(), stranger.send("DELETE", path, "").status()))
          .containsOnly(404);
    }
    assertThat(stranger.get(SNAPSHOTS + "-by-name/private").status()).isEqualTo(404);
    assertThat(stranger.send("PATCH", REGISTRIES + "/" + login, "{}").status()).isEqualTo(404);
    assertThat(stranger.send("POST", api.box().path() + "/snapshot", "{\"name\": \"x\"}").status())
        .isEqualTo(404);
    assertThat(stranger.get(SNAPSHOTS).ok().body() + stranger.get(REGISTRIES).ok().body())
        .doesNotContain(id, login);
    assertThat(stranger.send("POST", Api.BOXES, JsonObject.of("snapshot_id", id).encode()).body())
        .contains("there is no snapshot");
    assertThat(stranger.send("POST", SNAPSHOTS, request("app").encode()).body())
        .contains("there is no such registry");
  }

  private static void assertRefused(String path, JsonObject valid, String key, Object value) {
    Api.Reply reply = api.send("POST", path, valid.copy().put(key, value).encode());
    assertThat(reply.status()).as(key + " " + reply).isEqualTo(422);
    assertThat(reply.body()).contains("\"" + key + ": ");
  }

  private String make(String name, String tag) {
    return ready(build(request("app").put("name", name).put("tag", tag))).getString("id");
  }

  private static JsonObject get(String reference) {
    return api.get(SNAPSHOTS + "/" + reference).ok().json();
  }
}
