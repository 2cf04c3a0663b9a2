package dev.postern.node.file;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.postern.node.sandbox.Visit;
import dev.postern.node.sandbox.linux.Errno;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.OpenFile;
import dev.postern.node.sandbox.linux.Stat;
import dev.postern.node.sandbox.linux.Tree;
import dev.postern.proto.FileFacts;
import dev.postern.proto.FileSpan;
import io.grpc.Status;
import java.util.function.Consumer;

/** An open file, and what it was when it was opened. Replacing the file changes neither. */
record Download(Visit visit, OpenFile file, Stat stat) implements AutoCloseable {
  private static final int CHUNK_BYTES = 128 << 10;

  static Download open(Visit visit) throws Errno {
    Tree tree = visit.tree();
    try (Fd found = tree.find(visit.path())) {
      Stat stat = tree.stat(found);
      Refusals.requireFile(stat);
      return new Download(visit, tree.read(found), stat);
    } catch (Errno e) {
      throw e.number() == Errno.ENOTDIR ? new Errno(Errno.ENOENT) : e;
    }
  }

  static FileFacts facts(Stat stat) {
    return FileFacts.newBuilder()
        .setIsDir(stat.isFolder())
        .setSize(stat.size())
        .setModifiedSeconds(stat.modifiedSeconds())
        .setVersion(stat.version())
        .build();
  }

  /** Gives the whole span, or throws. */
  void send(FileSpan span, Consumer<ByteString> reader) throws Errno {
    for (long sent = 0; sent < span.getLength(); ) {
      visit.requireRunning();
      byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, span.getLength() - sent)];
      int length = file.read(chunk, span.getOffset() + sent);
      if (length == 0) {
        throw Refusals.because(Status.ABORTED, "shrank while it was read");
      }
      reader.accept(UnsafeByteOperations.unsafeWrap(chunk, 0, length));
      sent += length;
    }
  }

  @Override
  public void close() {
    file.close();
  }
}
