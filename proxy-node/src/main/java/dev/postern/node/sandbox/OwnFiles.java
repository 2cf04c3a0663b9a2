package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import java.nio.file.Path;

/**
 * A sandbox's files, which are not erased until this is closed.
 *
 * @param changes how they differ from the snapshot. The sandbox may be changing them, links and all
 */
public record OwnFiles(Path changes, IdRange ids, SnapshotFiles snapshot, Runnable release)
    implements AutoCloseable {
  @Override
  public void close() {
    release.run();
  }
}
