package dev.postern.node.snapshot.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarUtils;

/**
 * A layer: its first bytes, then for each entry its type and name | changes to its header | its
 * content. A change is two bytes for a place and one to put there. Checksums are made to fit.
 */
public final class LayerFuzzer {
  private static final int BLOCK = 512;
  private static final int MAX_READ_BYTES = 1 << 20;

  private LayerFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 1 + 3 * 6);
    var layer = new ByteArrayOutputStream();
    layer.writeBytes(Fuzz.bytes(fields.getFirst()));
    for (int i = 1; i < fields.size() && !fields.get(i).isEmpty(); i += 3) {
      byte[] content = Fuzz.bytes(fields.get(i + 2));
      layer.writeBytes(header(fields.get(i), fields.get(i + 1), content.length));
      layer.writeBytes(Arrays.copyOf(content, Math.ceilDiv(content.length, BLOCK) * BLOCK));
    }
    try (var archive = Archive.open(new ByteArrayInputStream(layer.toByteArray()))) {
      for (var next = archive.next(); next.isPresent(); next = archive.next()) {
        Name name = Name.ROOT.resolve(next.get().getName());
        for (Name each : List.of(name, name.resolve(next.get().getLinkName()))) {
          assertThat(each.parts()).noneMatch(part -> part.matches("(?s)\\.{0,2}|.*[/\\x00].*"));
        }
        assertThat(next.get().getRealSize()).isNotNegative();
        if (archive.readNBytes(MAX_READ_BYTES).length == MAX_READ_BYTES) {
          return; // A build's room bounds the rest.
        }
      }
    } catch (IOException _) {
      // The layer is refused.
    }
  }

  private static byte[] header(String typeAndName, String changes, int size) {
    byte[] header = new byte[BLOCK];
    ByteBuffer.wrap(header)
        .put(0, Fuzz.bytes(typeAndName), 1, Math.min(100, typeAndName.length() - 1))
        .put(124, Fuzz.bytes("%011o".formatted(size)))
        .put(156, (byte) typeAndName.charAt(0))
        .put(257, Fuzz.bytes("ustar\0" + "00"));
    for (int i = 0; i + 2 < changes.length(); i += 3) {
      header[(changes.charAt(i) << 8 | changes.charAt(i + 1)) % BLOCK] =
          (byte) changes.charAt(i + 2);
    }
    Arrays.fill(header, 148, 156, (byte) ' ');
    TarUtils.formatCheckSumOctalBytes(TarUtils.computeCheckSum(header), header, 148, 8);
    return header;
  }
}
