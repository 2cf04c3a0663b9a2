package dev.postern.node.proxy.egress;

import com.google.common.primitives.Longs;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.postern.proto.EgressEvent;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads what {@link Segments} writes, a little more at each call. */
final class Tail {
  /** File 0 is before the first. */
  record Position(long file, long offset) {}

  private final Path dir;
  private Position position = new Position(0, 0);

  Tail(Path dir) {
    this.dir = dir;
  }

  Position position() {
    return position;
  }

  /** The whole records that have been added since the last call. */
  List<EgressEvent> read() throws IOException {
    var records = new ArrayList<EgressEvent>();
    for (long file : files(dir)) {
      if (file >= position.file) {
        read(new Position(file, file == position.file ? position.offset : 0), records);
      }
    }
    return records;
  }

  private void read(Position from, List<EgressEvent> records) throws IOException {
    try (var bytes = Files.newInputStream(dir.resolve(Long.toString(from.file)))) {
      position = from;
      bytes.skipNBytes(from.offset);
      var in = CodedInputStream.newInstance(bytes.readAllBytes());
      while (!in.isAtEnd()) {
        EgressEvent record =
            in.readMessage(EgressEvent.parser(), ExtensionRegistryLite.getEmptyRegistry());
        if (record.getId() == 0) {
          return; // Zeros, as a machine that lost power leaves.
        }
        records.add(record);
        position = new Position(from.file, from.offset + in.getTotalBytesRead());
      }
    } catch (NoSuchFileException | EOFException | InvalidProtocolBufferException _) {
      // The file has just been dropped, or its last record is not whole.
    }
  }

  /** The oldest first. */
  static List<Long> files(Path dir) throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files
          .flatMap(file -> Stream.ofNullable(Longs.tryParse(file.getFileName().toString())))
          .sorted()
          .toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }
}
