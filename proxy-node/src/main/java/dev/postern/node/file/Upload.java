package dev.postern.node.file;

import com.google.protobuf.ByteString;
import dev.postern.node.sandbox.Visit;
import dev.postern.node.sandbox.linux.Errno;
import dev.postern.node.sandbox.linux.OpenFile;
import dev.postern.node.sandbox.linux.RawPath;
import dev.postern.node.sandbox.linux.Stat;
import dev.postern.proto.WriteReply;
import io.grpc.Status;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.jboss.logging.Logger;

/** A file being written under a temporary name. Closing it before the commit removes it. */
final class Upload implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Upload.class);

  /** At this size it is worth measuring what commands have written lately. */
  private static final long LARGE_BYTES = 8 << 20;

  private final Visit visit;
  private final Destination destination;
  private final RawPath temporary = RawPath.of(".postern-upload-" + UUID.randomUUID());
  private final OpenFile file;
  private long written;
  private boolean committed;

  /** Refuses at once if there is no room for {@code atLeast} bytes. */
  Upload(Visit visit, long atLeast) throws IOException {
    this.visit = visit;
    requireRoom(visit.disk().hasRoomFor(atLeast));
    destination = Destination.of(visit.tree(), visit.path());
    try {
      file = visit.tree().create(destination.folder(), temporary);
    } catch (Errno e) {
      destination.close();
      throw e;
    }
  }

  void append(ByteString data) throws IOException {
    visit.requireRunning();
    if (written < LARGE_BYTES && written + data.size() >= LARGE_BYTES) {
      visit.disk().measure();
    }
    requireRoom(visit.disk().hasRoomFor(data.size()));
    visit.disk().add(data.size());
    file.write(data);
    written += data.size();
  }

  /** Like any write, this clears the set-user-id and set-group-id bits. */
  void commit() throws Errno {
    visit.requireRunning();
    Optional<Stat> old = destination.old();
    file.setMode(old.map(stat -> stat.mode() & 0777).orElse(0644));
    visit.tree().rename(destination.folder(), temporary, destination.name());
    committed = true;
    // Only now: in a sticky folder, the user could neither rename nor delete another's file.
    if (old.isPresent()) {
      file.setOwner(old.get().uid(), old.get().gid());
    }
  }

  WriteReply progress() {
    return WriteReply.newBuilder().setPath(visit.path().text()).setWritten(written).build();
  }

  private static void requireRoom(boolean room) {
    if (!room) {
      throw Refusals.because(
          Status.OUT_OF_RANGE,
          "no space left for it: delete files, or raise the sandbox's fs_capacity_bytes");
    }
  }

  @Override
  public void close() {
    try (destination;
        file) {
      if (!committed) {
        visit.tree().delete(destination.folder(), temporary);
      }
    } catch (Errno e) {
      LOG.debugf("The sandbox moved or protected an unfinished upload: %s", e.getMessage());
    }
  }
}
