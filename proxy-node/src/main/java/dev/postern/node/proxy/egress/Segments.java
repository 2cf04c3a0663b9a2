package dev.postern.node.proxy.egress;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedOutputStream;
import dev.postern.proto.EgressEvent;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a sandbox's events: length-prefixed {@link EgressEvent}s, in files that are each named by
 * their first id. It keeps the last two files. For one thread.
 */
final class Segments {
  static final int MAX_BYTES = 1 << 20;

  private final Path dir;

  /**
   * Where the last whole record ends. What a crash or a full disk left behind it is written over.
   */
  private Tail.@Nullable Position end;

  private long lastId;

  Segments(Path dir) {
    this.dir = dir;
  }

  /** Returns the first of them. */
  long takeIds(long count) throws IOException {
    if (end == null) {
      var tail = new Tail(dir);
      lastId = tail.read().stream().mapToLong(EgressEvent::getId).max().orElse(0);
      end = tail.position();
    }
    lastId += count;
    return lastId - count + 1;
  }

  void append(List<EgressEvent> records) throws IOException {
    Tail.Position at = requireNonNull(end);
    if (at.file() == 0 || at.offset() >= MAX_BYTES) {
      at = begin(records.getFirst().getId(), at.file());
    }
    byte[] bytes = encode(records);
    try (var file = new RandomAccessFile(dir.resolve(Long.toString(at.file())).toFile(), "rw")) {
      file.setLength(at.offset());
      file.seek(at.offset());
      file.write(bytes);
    }
    end = new Tail.Position(at.file(), at.offset() + bytes.length);
  }

  private Tail.Position begin(long firstId, long previous) throws IOException {
    if (!Files.isDirectory(dir)) {
      Files.createDirectory(dir); // and not its parent, if the sandbox has been erased
    }
    for (long file : Tail.files(dir)) {
      if (file != previous) {
        Files.delete(dir.resolve(Long.toString(file)));
      }
    }
    return new Tail.Position(firstId, 0);
  }

  private static byte[] encode(List<EgressEvent> records) throws IOException {
    var bytes =
        new byte[records.stream().mapToInt(CodedOutputStream::computeMessageSizeNoTag).sum()];
    var out = CodedOutputStream.newInstance(bytes);
    for (EgressEvent record : records) {
      out.writeMessageNoTag(record);
    }
    return bytes;
  }
}
