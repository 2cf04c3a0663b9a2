package dev.postern.node.command;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/**
 * The end of one of a command's streams. It is a ring in a file, since thousands of commands may
 * wait to be reattached, and the node's heap is small.
 */
final class Tail {
  /** More than all the buffers between the node and a client, whose content a lost socket loses. */
  private static final int MAX_CAPACITY = 16 << 20;

  /** More than a command may get ahead of its follower. */
  private static final int MIN_CAPACITY = 5 << 18;

  /** Escaped as JSON, this is still under the 1 MiB that some clients take as a message. */
  private static final int MAX_CHUNK = 128 << 10;

  record Chunk(long offset, ByteString text) {
    long end() {
      return offset + text.size();
    }
  }

  private final Path file;
  private final Semaphore room;
  private int capacity = MIN_CAPACITY;
  private long end;

  /** Until it first goes round, it grows by what it can take of {@code room}. */
  Tail(Path file, Semaphore room) {
    this.file = file;
    this.room = room;
  }

  long end() {
    return end;
  }

  long size() {
    return Math.min(end, capacity);
  }

  /** Takes whole characters, and far less than its capacity at a time. */
  void append(ByteString text) throws IOException {
    long lacking = Math.min(MAX_CAPACITY, end + text.size()) - capacity;
    if (end <= capacity && lacking > 0 && room.tryAcquire((int) lacking)) {
      capacity += (int) lacking;
    }
    try (var ring = new RandomAccessFile(file.toFile(), "rw")) {
      byte[] bytes = text.toByteArray();
      int beforeWrap = (int) Math.min(bytes.length, capacity - end % capacity);
      ring.seek(end % capacity);
      ring.write(bytes, 0, beforeWrap);
      ring.seek(0);
      ring.write(bytes, beforeWrap, bytes.length - beforeWrap);
      end += bytes.length;
    }
  }

  /** Whole characters from an offset before the end, or from the oldest that is kept. */
  Chunk read(long wanted) throws IOException {
    long from = Math.max(wanted, end - capacity);
    byte[] bytes = new byte[(int) Math.min(MAX_CHUNK, end - from)];
    try (var ring = new RandomAccessFile(file.toFile(), "r")) {
      int beforeWrap = (int) Math.min(bytes.length, capacity - from % capacity);
      ring.seek(from % capacity);
      ring.readFully(bytes, 0, beforeWrap);
      ring.seek(0);
      ring.readFully(bytes, beforeWrap, bytes.length - beforeWrap);
    }
    int skipped = 0;
    while (skipped < bytes.length && Text.continues(bytes[skipped])) {
      skipped++;
    }
    ByteString text = UnsafeByteOperations.unsafeWrap(bytes).substring(skipped);
    return new Chunk(from + skipped, text.substring(0, Text.wholeLength(text)));
  }

  void erase() throws IOException {
    Files.deleteIfExists(file);
    room.release(capacity - MIN_CAPACITY);
    capacity = MIN_CAPACITY;
  }
}
