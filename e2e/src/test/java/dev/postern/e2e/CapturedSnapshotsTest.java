package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots of boxes, on the node that made them and on another. */
class CapturedSnapshotsTest extends SnapshotCalls {
  /** A change of each kind that an overlay records, and files that are awkward to copy. */
  private static final String WORK =
      """
      set -e; cd /workspace; echo data > file; chmod 4750 file; ln file hard; ln -s /etc/passwd link
      mkfifo pipe; truncate -s 100G holes; echo raw > $'not\\xff-utf8\\n'; touch -d @1000000000 old .wh.file
      rm /usr/bin/jq; rm -r /etc/apt; mkdir /etc/apt; touch /etc/apt/only; echo more >> /etc/debian_version
      """;

  private static final String SURVEY =
      "cd /workspace; stat -c '%N %F %a %h %s %Y' * .wh.*; cat not* /etc/debian_version; ls /etc/apt; test ! -e /usr/bin/jq";

  @Test
  void aCaptureHasTheBoxsFilesAndNothingThatTheNodeOrItsConfigGaveIt() {
    String secret = newSecret();
    Box box = api.boxAuthorizedFor("api.test", secret);
    api.send(
            "PATCH",
            box.path(),
            JsonObject.of(
                    "run_config",
                    Map.of("work_dir", "/workspace", "env_vars", Map.of("TOKEN", secret)))
                .encode())
        .ok();
    String ownRoot = new TestCa().rootPem().strip();
    box.run(
            WORK
                + "echo '%s' > /usr/local/share/ca-certificates/own.crt; update-ca-certificates; touch /etc/host{s,name} /etc/postern/*"
                    .formatted(ownRoot))
        .output();

    JsonObject snapshot = capture(box);

    Box copy = boxOn(snapshot);
    assertThat(copy.run(SURVEY).output()).isEqualTo(box.run(SURVEY).output());
    assertThat(copy.run("echo $PWD $TOKEN; cat /etc/hostname").output())
        .isEqualTo("/workspace\n" + copy.name());
    assertThat(copy.run("cat $SSL_CERT_FILE").output())
        .contains(ownRoot)
        .containsOnlyOnce(box.run("cat $NODE_EXTRA_CA_CERTS").output());
    assertThat(snapshot.getString("source_sandbox_id")).isEqualTo(box.id());
    assertThat(snapshot.encode()).doesNotContain(secret);
    String proxyRoot = box.run("sed -n 3p $NODE_EXTRA_CA_CERTS").output();
    Result found =
        Host.run(
            "grep",
            "-rlF",
            "--exclude=holes",
            "-D",
            "skip",
            "-e",
            secret,
            "-e",
            box.name(),
            "-e",
            proxyRoot,
            folderOf(snapshot) + "/files");
    assertThat(found).isEqualTo(new Result(1, "", ""));
    assertThat(
            Integer.parseInt(
                Host.run("du", "-sm", folderOf(snapshot).toString()).output().split("\\s", 2)[0]))
        .isLessThan(5);
  }

  @Test
  void ownersSurviveFromOneBoxsIdsToAnothers() {
    assumeRoot("an ordinary user's sandboxes have no user but root");
    Box box = api.box();
    box.run(
            "cd /workspace; mkdir dir; touch root user; ln -s user link; chown -h 1000:65535 dir user link")
        .output();

    Box copy = boxOn(capture(box));

    assertThat(
            copy.run("cd /workspace; echo x >> user; stat -c %u:%g dir link root user")
                .output()
                .lines())
        .containsExactly("1000:65535", "1000:65535", "0:0", "1000:65535");
  }

  @Test
  @Tag("full")
  void capturesOfCapturesOfStoppedBoxesGoOnPastTheLayerLimitAndOutliveTheirBases() {
    JsonObject first = build(ImageLayer.shell().file("steps/0", "").gzip());
    JsonObject snapshot = first;
    for (int step = 1; step <= 18; step++) {
      Box box = boxOn(snapshot);
      delete(snapshot.getString("id"));
      box.run("mv /steps/%d /steps/%d; echo -n . >> /count".formatted(step - 1, step)).output();
      api.send("POST", box.path() + "/stop", "").ok();
      snapshot = capture(box);
      assertThat(box.status()).isEqualTo("stopped");
      box.delete();
    }

    awaitFreed(folderOf(first));
    assertThat(boxOn(snapshot).run("ls /steps; wc -c < /count").output()).isEqualTo("18\n18");
  }

  @Test
  void aBoxThatSwapsFoldersForLinksGetsNoFileOfTheNode(@TempDir Path outside) {
    String secret = newSecret();
    Host.write(outside.resolve("f1"), secret);
    Box box = api.box();
    box.run(
            """
            cd /workspace; mkdir a; touch a/f{1..300}; ln -s %s b
            setsid --fork python3 -c 'import ctypes
            while True: ctypes.CDLL(None).renameat2(-100, b"a", -100, b"b", 2)' &> /dev/null
            """
                .formatted(outside))
        .output();

    for (int i = 0; i < 10; i++) {
      JsonObject snapshot =
          outcome(api.send("POST", box.path() + "/snapshot", "{\"name\": \"racing\"}"));
      assertThat(Host.run("grep", "-rlF", secret, folderOf(snapshot).toString()).stdout())
          .isEmpty();
    }
    assertThat(outside.toFile().list()).containsExactly("f1");
  }

  @Test
  void aCapturePastItsCapacityFails() {
    Box box = api.box();
    box.run("head -c 3M /dev/urandom > large").output();

    var request = JsonObject.of("name", "small", "fs_capacity_bytes", 1 << 20);

    assertThat(failure(outcome(api.send("POST", box.path() + "/snapshot", request.encode()))))
        .contains("fs_capacity_bytes");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("full")
  void anotherNodeCopiesACaptureAndPullsAnImageByItsDigest(boolean ordinaryUser) {
    Box box = api.box();
    box.run(WORK).output();
    JsonObject captured = capture(box);
    JsonObject image =
        build(ImageLayer.shell().file("version", "first", entry -> entry.setIds(7, 7)).gzip());
    JsonObject orphan =
        ready(build(request("app").put("registry_id", registry.register(api, ImageRegistry.HOST))));
    api.send("DELETE", REGISTRIES + "/" + orphan.getString("registry_id"), "").ok();
    registry.push(
        "app", "latest", NO_SETTINGS, ImageLayer.shell().file("version", "second").gzip());

    try (var second = new SecondNode(world, ordinaryUser)) {
      assertThat(second.askForCopy(captured.getString("id")).stderr())
          .contains("has no use for such a snapshot");
      Box copy = second.hosting(() -> boxOn(captured));
      assertThat(copy.run(SURVEY).output()).isEqualTo(box.run(SURVEY).output());
      copy.run("rm -r /etc/apt /workspace/old; mkdir /etc/apt").output();
      JsonObject again = capture(copy);
      copy.delete();

      for (JsonObject snapshot : List.of(image, orphan)) {
        Box pulled = second.hosting(() -> boxOn(snapshot));
        assertThat(pulled.run("cat /version").output()).isEqualTo("first");
        pulled.delete();
      }
      assertThat(second.log())
          .contains(orphan.getString("id") + " is copied")
          .doesNotContain(image.getString("id"));

      box.delete();
      second.hosting(api::box);
      assertThat(
              boxOn(again)
                  .run("ls /etc/apt; test ! -e /workspace/old && cat /workspace/file")
                  .output())
          .isEqualTo("data");
      assertThat(folderOf(again)).exists();
    }
  }
}
