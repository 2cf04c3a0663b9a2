package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_LINK;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broken or hostile image fails its snapshot with a message, and touches nothing else. */
class HostileImagesTest extends SnapshotCalls {
  private static final String UP = "../".repeat(12);

  @TempDir Path outside;
  private Path victim;

  @BeforeEach
  void placeVictim() {
    victim = Host.write(outside.resolve("victim"), "whole");
  }

  @AfterEach
  void nothingWasTouchedOrLeft() throws IOException {
    assertThat(outside.toFile().list()).containsExactly("victim");
    assertThat(victim).hasContent("whole");
    assertThat(Files.getAttribute(victim, "unix:nlink")).isEqualTo(1);
    await()
        .untilAsserted(() ->
            assertThat(stack.home().resolve("node/snapshots"))
                .isDirectoryNotContaining("glob:**/.*"));
  }

  @Test
  void noPathOrLinkLeavesTheRoot() {
    refused("leaves the image's root", new ImageLayer().file(UP + victim, "x"));
    refused("leaves the image's root", new ImageLayer().symlink("out", UP + outside));
    refused("leaves the image's root", new ImageLayer().special("hard", LF_LINK, UP + victim));
    refused("not in the image", new ImageLayer().special("hard", LF_LINK, victim.toString()));
    refused("no folder inside the image", throughLink().file("out/victim", "x"));
    refused("no folder inside the image", throughLink().file("out/new/file", "x"));
    refused("no folder inside the image", throughLink().file("out/.wh..wh..opq", ""));
    refused("not in the image", throughLink().special("hard", LF_LINK, "out/victim"));
    refused("whiteout of no file", new ImageLayer().file(".wh...", ""));
  }

  @Test
  void aLinkToTheNodesFilesIsOnlyEverALink() {
    var links =
        ImageLayer.shell()
            .symlink("out", outside.toString())
            .symlink("file", victim.toString())
            .symlink("etc/hosts", victim.toString());
    var later = new ImageLayer().file("out/.wh.victim", "").file("file", "replaced");

    Box box = boxOn(build(links.gzip(), later.gzip()));

    assertThat(box.run("cat /file; test ! -e /out/victim").output()).isEqualTo("replaced");
  }

  @Test
  void bytesAndFilesPastTheCapacityAreRefusedAndReplacedOnesDoNotCount() {
    Supplier<ImageLayer> large =
        () -> new ImageLayer().add("large", LF_NORMAL, new byte[700 << 10], _ -> {});
    var many = new ImageLayer();
    IntStream.range(0, 300).forEach(i -> many.file("empty" + i, ""));
    registry.push(
        "app",
        "bytes",
        NO_SETTINGS,
        large.get().add("more", LF_NORMAL, new byte[32 << 20], _ -> {}).zstd());
    registry.push("app", "files", NO_SETTINGS, many.gzip());
    registry.push("app", "replaced", NO_SETTINGS, large.get().gzip(), large.get().zstd());

    for (String tag : List.of("bytes", "files")) {
      assertThat(failure(build(request("app:" + tag).put("fs_capacity_bytes", 1 << 20))))
          .contains("fs_capacity_bytes of 1 MiB");
    }
    ready(build(request("app:replaced").put("fs_capacity_bytes", 1 << 20)));
  }

  @Test
  void aBrokenArchiveOrSettingIsNamed() {
    refused(
        "header of over",
        new ImageLayer()
            .file("file", "", entry -> entry.addPaxHeader("comment", "x".repeat(1 << 20))));
    refused("256 parts", new ImageLayer().file("a/".repeat(300) + "file", ""));
    refused("name too long", new ImageLayer().file("a".repeat(300), ""));
    byte[] whole = ImageLayer.shell().gzip().bytes();
    assertThat(failure(build(new ImageLayer.Blob(ImageLayer.TYPE, Arrays.copyOf(whole, 5_000)))))
        .contains("bin/busybox");
    assertThat(
            failure(
                build(new ImageLayer.Blob(ImageLayer.TYPE, "junk".repeat(500).getBytes(UTF_8)))))
        .containsIgnoringCase("tar archive");
    registry.push("app", "user", JsonObject.of("User", "a b"), new ImageLayer().gzip());
    assertThat(failure(build(request("app:user")))).contains("user: must be a name or uid");
  }

  @Test
  void contentThatDoesNotHaveItsDigestIsRefused() throws IOException {
    ImageLayer.Blob layer = new ImageLayer().file("file", "good").plain();
    String manifest = registry.push("app", "latest", NO_SETTINGS, layer).getString("digest");

    Files.write(
        registry.fileOf(layer.bytes()), new ImageLayer().file("file", "evil").plain().bytes());
    assertThat(failure(build(request("app")))).contains("does not have that digest");

    Files.writeString(registry.fileOf(manifest), " ", StandardOpenOption.APPEND);
    assertThat(failure(build(request("app@" + manifest))))
        .contains(manifest + " does not have that digest");
  }

  private ImageLayer throughLink() {
    return new ImageLayer().symlink("out", outside.toString());
  }

  private void refused(String why, ImageLayer layer) {
    JsonObject snapshot = build(layer.gzip());
    assertThat(failure(snapshot)).contains(why).doesNotContain(stack.home().toString());
    assertThat(folderOf(snapshot)).doesNotExist();
  }
}
