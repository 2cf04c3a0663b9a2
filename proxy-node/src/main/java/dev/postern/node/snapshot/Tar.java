package dev.postern.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Copies folders through GNU tar. Unlike Java, it walks a tree by descriptors while a sandbox
 * changes it, and keeps holes and names that are not text.
 */
final class Tar {
  private static final int CHUNK_BYTES = 256 << 10;
  private static final int MAX_COMPLAINT_BYTES = 300;

  /** Files changed or went while they were read. */
  private static final int FILES_CHANGED = 1;

  interface Sink {
    void accept(ByteString chunk) throws IOException;
  }

  /** An archive. */
  interface Source {
    void writeTo(Sink sink) throws IOException;
  }

  private final Process process;
  private final CompletableFuture<String> complaint = new CompletableFuture<>();

  private Tar(List<String> action, Path dir, List<String> options) throws IOException {
    var command =
        new ArrayList<>(
            List.of("tar", "--file=-", "--numeric-owner", "--warning=none", "--no-unquote"));
    command.addAll(options);
    command.addAll(List.of("--directory", dir.toString()));
    command.addAll(action);
    process =
        Programs.prepare(command)
            .redirectInput(Redirect.PIPE)
            .redirectOutput(Redirect.PIPE)
            .redirectError(Redirect.PIPE)
            .start();
    Thread.startVirtualThread(this::listen);
  }

  static Source pack(Path dir, List<String> options) {
    return sink -> {
      var tar =
          new Tar(
              List.of("--create", "--format=posix", "--sparse", "--blocking-factor=128", "."),
              dir,
              options);
      try (var archive = tar.process.getInputStream()) {
        for (byte[] chunk = archive.readNBytes(CHUNK_BYTES);
            chunk.length > 0;
            chunk = archive.readNBytes(CHUNK_BYTES)) {
          sink.accept(UnsafeByteOperations.unsafeWrap(chunk));
        }
        tar.await(FILES_CHANGED);
      } finally {
        tar.end();
      }
    };
  }

  /** Fills an empty folder. */
  static void unpack(Source archive, Path dir, List<String> options, Room room) throws IOException {
    String owners = IdRange.areAvailable() ? "--same-owner" : "--no-same-owner";
    var tar =
        new Tar(List.of("--extract", "--same-permissions", "--ignore-zeros", owners), dir, options);
    try {
      try (var input = tar.process.getOutputStream()) {
        archive.writeTo(chunk -> {
          room.take(chunk.size());
          chunk.writeTo(input);
        });
      }
      tar.await(0);
    } finally {
      tar.end();
    }
  }

  private void listen() {
    try (var errors = process.getErrorStream()) {
      complaint.complete(new String(errors.readNBytes(MAX_COMPLAINT_BYTES), UTF_8).strip());
      ByteStreams.exhaust(errors);
    } catch (IOException _) {
      complaint.complete("");
    }
  }

  private void await(int worstStatus) throws IOException {
    if (process.onExit().join().exitValue() > worstStatus) {
      throw new IOException("copying the files failed: " + complaint.join());
    }
  }

  private void end() {
    process.destroyForcibly().onExit().join();
  }
}
