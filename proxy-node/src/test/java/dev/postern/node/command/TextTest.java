package dev.postern.node.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @Property(seed = "1")
  void bytesCutAnywhereGiveWholeCharactersAndTheSameTextAsUncut(
      @ForAll("chunks") List<List<Byte>> chunks) {
    var text = new Text();
    var sent = ByteString.EMPTY;
    var parts = new ArrayList<ByteString>();
    for (List<Byte> chunk : chunks) {
      sent = sent.concat(ByteString.copyFrom(Bytes.toArray(chunk)));
      parts.add(text.add(ByteString.copyFrom(Bytes.toArray(chunk))));
    }
    parts.add(text.finish());

    assertThat(parts).allMatch(ByteString::isValidUtf8);
    assertThat(ByteString.copyFrom(parts).toStringUtf8()).isEqualTo(sent.toStringUtf8());
  }

  @ParameterizedTest
  @CsvSource({"0, 1310720", "1000000, 2250000", "99000000, 16777216"})
  void aTailThatHasWrappedResumesAtItsOldestWholeCharacter(int free, int kept, @TempDir Path dir)
      throws IOException {
    var room = new Semaphore(free);
    var tail = new Tail(dir.resolve("ring"), room);
    ByteString euros = ByteString.copyFromUtf8("€".repeat(50_000));
    while (tail.end() < kept + 200_000) {
      tail.append(euros);
    }

    Tail.Chunk chunk = tail.read(0);
    assertThat(dir.resolve("ring")).hasSize(kept);
    assertThat(chunk.offset()).isBetween(tail.end() - kept, tail.end() - kept + 2);
    for (; chunk.end() < tail.end(); chunk = tail.read(chunk.end())) {
      assertThat(chunk.text().toStringUtf8().chars().distinct()).containsExactly((int) '€');
    }
    tail.erase();
    assertThat(room.availablePermits()).isEqualTo(free);
  }

  @Provide
  Arbitrary<List<List<Byte>>> chunks() {
    return Arbitraries.of(0x41, 0x80, 0x9f, 0xa9, 0xc3, 0xe2, 0xed, 0xf0, 0xff)
        .map(Integer::byteValue)
        .list()
        .ofMaxSize(4)
        .list()
        .ofMaxSize(6);
  }
}
