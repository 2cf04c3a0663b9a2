package dev.postern.node.snapshot.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.snapshot.Room;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

class UnpackerPropertiesTest {
  private static final String OUTSIDE = "OUTSIDE";

  record Entry(String name, byte type, String target) {}

  @Property(seed = "1", tries = 300)
  void noRunOfEntriesTouchesAnythingOutsideTheRoot(@ForAll("entries") List<Entry> entries)
      throws IOException {
    Path outside = Files.createTempDirectory("outside");
    Path victim = Files.writeString(outside.resolve("a"), "whole");
    Path root = Files.createDirectory(outside.resolve("root"));
    String fingerprint = "unix:mode,uid,nlink,size,ctime";
    var before =
        List.of(
            Files.readAttributes(outside, fingerprint), Files.readAttributes(victim, fingerprint));
    try (var rootfs = new Rootfs(root, new Room(root, Long.MAX_VALUE))) {
      var unpacker = new Unpacker(rootfs);
      for (Entry entry : entries) {
        try (var layer = Archive.open(layerOf(entry, outside))) {
          unpacker.apply(layer);
        } catch (IOException _) {
          // A real build would end here. Going on reaches more states.
        }
      }
      assertThat(
              List.of(
                  Files.readAttributes(outside, fingerprint),
                  Files.readAttributes(victim, fingerprint)))
          .isEqualTo(before);
    } finally {
      Programs.erase(outside);
    }
  }

  @Provide
  Arbitrary<List<Entry>> entries() {
    var names =
        Arbitraries.of(
            "a",
            "b",
            "a/a",
            "a/b",
            "b/a",
            "a/b/a",
            "../a",
            "a/.wh.a",
            "b/.wh.a",
            ".wh.b",
            "a/.wh..wh..opq",
            "a/.wh...");
    var targets =
        Arbitraries.of(
            ".",
            "..",
            "/",
            "a",
            "b",
            "a/a",
            "b/a",
            "a/..",
            "b/..",
            "a/../a",
            OUTSIDE,
            OUTSIDE + "/a");
    var types =
        Arbitraries.of(
            TarConstants.LF_NORMAL,
            TarConstants.LF_DIR,
            TarConstants.LF_SYMLINK,
            TarConstants.LF_LINK,
            TarConstants.LF_FIFO);
    return Combinators.combine(names, types, targets)
        .as(Entry::new)
        .list()
        .ofMinSize(10)
        .ofMaxSize(40);
  }

  private static InputStream layerOf(Entry entry, Path outside) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      var header = new TarArchiveEntry(entry.name, entry.type);
      header.setLinkName(entry.target.replace(OUTSIDE, outside.toString()));
      header.setMode(0777);
      tar.putArchiveEntry(header);
      tar.closeArchiveEntry();
    }
    return new ByteArrayInputStream(bytes.toByteArray());
  }
}
