package dev.postern.e2e;

import static org.apache.commons.compress.archivers.tar.TarConstants.LF_CHR;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_FIFO;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_LINK;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an image becomes, in a box. */
class ImageSnapshotsTest extends SnapshotCalls {
  @Test
  void layersOfEachCompressionAddUpAsTheyWouldInDocker() {
    var lower =
        new ImageLayer()
            .file("d/gone", "")
            .file("d/dir/gone", "")
            .file("d/opaque/old", "")
            .file("d/opaque/sub/old", "")
            .file("d/was-file", "")
            .file("d/was-folder/x", "")
            .file("d/changed", "old")
            .file("d/real/a", "a")
            .symlink("d/alias", "/d/real");
    var upper =
        new ImageLayer()
            .file("d/.wh.gone", "")
            .file("d/.wh.dir", "")
            .file("d/.wh.never-there", "")
            .file("d/opaque/sub/new", "")
            .file("d/opaque/.wh..wh..opq", "")
            .folder("d/was-file", _ -> {})
            .file("d/was-folder", "")
            .file("./d/changed", "new")
            .file("d/alias/b", "b")
            .special("d/hard", LF_LINK, "d/real/a")
            .file("d/Főtanúsítvány 100%", "é", entry -> entry.setModTime(1_000_000_000_000L))
            .special("d/pipe", LF_FIFO, "")
            .special("d/device", LF_CHR, "")
            .folder(
                "d/real", entry -> entry.addPaxHeader("SCHILY.xattr.trusted.overlay.opaque", "y"));

    Box box = boxOn(build(ImageLayer.shell().gzip(), lower.plain(), upper.zstd()));

    assertThat(box.run("cd /d; find * ! -type d | sort").output().lines())
        .containsExactly(
            "Főtanúsítvány 100%",
            "alias", "changed", "hard", "opaque/sub/new", "pipe", "real/a", "real/b", "was-folder");
    assertThat(
            box.run(
                    "cd /d; test -d was-file -a -p pipe -a ! -e dir && cat changed F*; stat -c ' %h' hard; stat -c %Y F*; stat -c %a /tmp")
                .output())
        .isEqualTo("newé 2\n1000000000\n1777");
  }

  @Test
  @Tag("full")
  void aWholeDebianComesOutAsItWentIn(@TempDir Path dir) throws IOException {
    Path layer = dir.resolve("layer");
    Host.run(
            "tar",
            "-cf",
            layer.toString(),
            "-I",
            "gzip -1",
            "-C",
            World.TOOLS.resolveSibling("snapshot/rootfs").toString(),
            ".")
        .output();
    String survey =
        "find /usr /var/lib -type f -printf '%p %m %n %s %Ts\\n' -o ! -type d -printf '%p %y %l\\n' | grep -v postern | sort | md5sum";

    registry.push(
        "app",
        "latest",
        NO_SETTINGS,
        new ImageLayer.Blob(ImageLayer.TYPE + "+gzip", Files.readAllBytes(layer)));
    JsonObject snapshot = build(request("app").put("fs_capacity_bytes", 1L << 30));

    assertThat(boxOn(snapshot).run(survey).output()).isEqualTo(api.box().run(survey).output());
  }

  @Test
  void theImagesOwnersUserFolderAndVariablesHold() {
    assumeRoot("an ordinary user's sandboxes have no user but root");
    var layer =
        ImageLayer.shell()
            .file("etc/passwd", "root:x:0:0::/root:/bin/sh\napp:x:1000:2000::/srv:/bin/sh\n")
            .file(
                "mine",
                "",
                entry -> {
                  entry.setIds(1000, 2000);
                  entry.setMode(04710);
                })
            .file("huge", "", entry -> entry.setIds(100_000, 0));
    var settings =
        JsonObject.of(
            "User",
            "app",
            "WorkingDir",
            "/srv/app",
            "Env",
            List.of("A=image", "B=x=y"),
            "Labels",
            Map.of("from", "image", "long", "x".repeat(2_000)));
    registry.push("team/app", "v1", settings, layer.gzip());

    JsonObject snapshot =
        build(
            request("team/app:v1")
                .put("labels", Map.of("team", "a"))
                .put("run_config", Map.of("env_vars", Map.of("A", "request"))));

    Box box = boxOn(snapshot);
    assertThat(
            box.run(
                    "echo $(id -u) $PWD $A $B; stat -c '%u:%g %a' /mine /huge; echo changed > /mine")
                .output())
        .isEqualTo("1000 /srv/app request x=y\n1000:2000 4710\n65534:0 644");
    assertThat(snapshot.getJsonObject("labels").getMap())
        .isEqualTo(Map.of("from", "image", "team", "a"));
    JsonObject seen = api.get(box.path()).json();
    assertThat(seen.getJsonObject("labels")).isEqualTo(snapshot.getJsonObject("labels"));
    assertThat(seen.getLong("fs_capacity_bytes")).isEqualTo(CAPACITY);
    assertThat(boxOn(snapshot).run("wc -c < /mine").output()).isEqualTo("0");
  }

  @Test
  void anIndexGivesThisMachinesImageAndItsOwnDigest() {
    JsonObject other =
        registry.push(
            "app",
            "other",
            "riscv64",
            NO_SETTINGS,
            ImageLayer.shell().file("which", "other").gzip());
    JsonObject ours =
        registry.push("app", "ours", NO_SETTINGS, ImageLayer.shell().file("which", "ours").gzip());
    String digest = registry.pushIndex("app", "both", other, ours).getString("digest");
    registry.pushIndex("app", "foreign", other);

    JsonObject snapshot = build(request("app:both"));

    assertThat(snapshot.getString("image_digest")).isEqualTo(digest);
    assertThat(boxOn(snapshot).run("cat /which").output()).isEqualTo("ours");
    ready(build(request("app@" + digest)));
    assertThat(failure(build(request("app:foreign")))).contains("no version for linux/");
    assertThat(failure(build(request("app:other")))).contains("linux/riscv64");
  }

  @Test
  void anImageWithOneProgramAndNoRootsTrustsTheProxyAndThePublicRoots() throws IOException {
    Origin origin = internet.https("api.test");
    var layer = new ImageLayer();
    for (String file :
        ("/usr/bin/curl " + Host.run("ldd", "/usr/bin/curl").output()).split("\\s", -1)) {
      if (file.startsWith("/")) {
        layer.add(file, LF_NORMAL, Files.readAllBytes(Path.of(file)), entry -> entry.setMode(0755));
      }
    }
    JsonObject snapshot = build(layer.zstd());
    Box box = boxOn(snapshot);
    box.patch(
            """
            {"rules": [{"name": "r", "match_hosts": ["api.test"], "headers": [{"name": "X-Key", "type": "opaque", "value": "real"}]}]}
            """)
        .ok();

    var command = JsonObject.of("command", List.of("curl", "-sS", "https://api.test"));
    JsonObject result =
        api.send("POST", box.dataplaneUrl() + "/execute", command.encode()).ok().json();

    assertThat(result.getString("stdout")).as(result.encode()).isEqualTo("ok");
    assertThat(origin.requests().getFirst().header("X-Key")).isEqualTo("real");
    String count =
        boxOn(build(ImageLayer.shell().gzip())).run("grep -c BEGIN $SSL_CERT_FILE").output();
    assertThat(Integer.parseInt(count)).isGreaterThan(50);
    assertThat(boxOn(build(new ImageLayer().gzip())).status()).isEqualTo("ready");
  }

  @ParameterizedTest
  @CsvSource({
    "etc/ssl/certs/ca-certificates.crt, etc/ssl/cert.pem, certs/ca-certificates.crt",
    "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem, etc/pki/tls/certs/ca-bundle.crt, /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"
  })
  void alpinesAndRedHatsBundlesGainOurRootsAndKeepTheirOwn(
      String bundle, String link, String target) {
    String own =
        "# Főtanúsítvány\n-----BEGIN CERTIFICATE-----\nbroken\n-----END CERTIFICATE-----\n"
            + new TestCa().rootPem();
    var layer = ImageLayer.shell().file(bundle, own).symlink(link, target);
    if (link.contains("pki")) {
      layer.symlink("etc/ssl/certs", "../pki/tls/certs");
    }

    Box box = boxOn(build(layer.gzip()));

    String expected = own + box.run("cat $NODE_EXTRA_CA_CERTS").output();
    assertThat(expected).contains(internet.ca().rootPem().strip());
    assertThat(box.run("test -L /" + link + " && cat /" + link).output()).isEqualTo(expected);
    assertThat(box.run("cat $SSL_CERT_FILE").output()).isEqualTo(expected);
  }

  @Test
  @Tag("full")
  void aDeletedSnapshotServesItsBoxesAndIsFreedAfterTheLast() {
    JsonObject snapshot = build(ImageLayer.shell().file("kept", "kept").gzip());
    JsonObject unused = ready(build(request("app")));
    Box box = boxOn(snapshot);
    api.send("POST", box.path() + "/stop", "").ok();

    delete(snapshot.getString("id"));
    delete(unused.getString("id"));

    awaitFreed(folderOf(unused));
    assertThat(box.run("cat /kept").output()).isEqualTo("kept");
    assertThat(
            api.send(
                    "POST",
                    Api.BOXES,
                    JsonObject.of("snapshot_id", snapshot.getString("id")).encode())
                .status())
        .isEqualTo(400);
    box.delete();
    awaitFreed(folderOf(snapshot));
  }

  @Test
  @Tag("full")
  void theOperatorsImageTakesThePlaceOfTheDefault() {
    registry.push(
        "base",
        "latest",
        JsonObject.of("Env", List.of("FROM=operator")),
        ImageLayer.shell().gzip());
    registry.serve("public.test", "");
    Box before = api.box();
    try {
      stack.restart("sandbox-api", Map.of("POSTERN_DEFAULT_IMAGE", "public.test/base"));

      assertThat(api.box().run("echo $FROM").output()).isEqualTo("operator");
      assertThat(api.get(SNAPSHOTS + "/system%2Fdefault:latest").json().getString("docker_image"))
          .isEqualTo("public.test/base");
      before.run("python3 -V").output();
    } finally {
      stack.restart("sandbox-api", Map.of());
    }
    api.box().run("python3 -V").output();
  }
}
