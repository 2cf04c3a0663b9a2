package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_DIR;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_NORMAL;
import static org.apache.commons.compress.archivers.tar.TarConstants.LF_SYMLINK;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A layer of a test's image. It writes whatever it is told, however wrong. */
final class ImageLayer {
  static final String TYPE = "application/vnd.oci.image.layer.v1.tar";

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Blob(String mediaType, byte[] bytes) {}

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes, "UTF-8");

  ImageLayer() {
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    tar.setAddPaxHeadersForNonAsciiNames(true);
  }

  /** BusyBox, whose shell finds its other programs itself, under the name that SDKs ask for. */
  static ImageLayer shell() {
    Path unpacked = TestTools.PREFIX.resolve("debian");
    Path busybox =
        Stream.of("bin", "usr/bin")
            .map(dir -> unpacked.resolve(dir + "/busybox"))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    return new ImageLayer()
        .add(
            "bin/busybox",
            LF_NORMAL,
            Unchecked.get(() -> Files.readAllBytes(busybox)),
            entry -> entry.setMode(0755))
        .symlink("bin/sh", "busybox")
        .add(
            "bin/bash",
            LF_NORMAL,
            "#!/bin/sh\nexec /bin/sh \"$@\"\n".getBytes(UTF_8),
            entry -> entry.setMode(0755));
  }

  ImageLayer file(String name, String text) {
    return file(name, text, _ -> {});
  }

  ImageLayer file(String name, String text, Consumer<TarArchiveEntry> changes) {
    return add(name, LF_NORMAL, text.getBytes(UTF_8), changes);
  }

  ImageLayer folder(String name, Consumer<TarArchiveEntry> changes) {
    return add(name + "/", LF_DIR, new byte[0], changes);
  }

  ImageLayer symlink(String name, String target) {
    return special(name, LF_SYMLINK, target);
  }

  ImageLayer special(String name, byte type, String target) {
    return add(name, type, new byte[0], entry -> entry.setLinkName(target));
  }

  ImageLayer add(String name, byte type, byte[] content, Consumer<TarArchiveEntry> changes) {
    var entry = new TarArchiveEntry(name, type, true);
    entry.setSize(content.length);
    changes.accept(entry);
    return Unchecked.get(() -> {
      tar.putArchiveEntry(entry);
      tar.write(content);
      tar.closeArchiveEntry();
      return this;
    });
  }

  Blob plain() {
    return Unchecked.get(() -> {
      tar.close();
      return new Blob(TYPE, bytes.toByteArray());
    });
  }

  /** In two members, as tools that compress in parallel or for lazy pulls write it. */
  Blob gzip() {
    byte[] whole = plain().bytes();
    return Unchecked.get(() -> {
      var members = new ByteArrayOutputStream();
      for (byte[] part :
          List.of(Arrays.copyOf(whole, 700), Arrays.copyOfRange(whole, 700, whole.length))) {
        try (var member = new GZIPOutputStream(members)) {
          member.write(part);
        }
      }
      return new Blob(TYPE + "+gzip", members.toByteArray());
    });
  }

  Blob zstd() {
    return new Blob(TYPE + "+zstd", Zstd.compress(plain().bytes()));
  }
}
