package dev.postern.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.node.sandbox.OwnFiles;
import dev.postern.node.sandbox.Sandboxes;
import dev.postern.node.sandbox.SnapshotFiles;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Overlay;
import dev.postern.proto.BuiltSnapshot;
import dev.postern.proto.SnapshotSpec;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Makes a snapshot of a sandbox: a copy of what it has changed, laid over the snapshot it runs on.
 */
@Singleton
class Capture {
  /** Starts the name of a copy of the built-in snapshot. */
  static final String BUILT_IN = "built-in-";

  /** Each layer slows a look-up, and a mount's options can name only so many. */
  private static final int MAX_LAYERS = 16;

  /** How an overlay marks a folder that was replaced or renamed. No other attribute is kept. */
  private static final List<String> MARKS =
      List.of(
          "--xattrs",
          "--xattrs-include=" + Overlay.mark("opaque"),
          "--xattrs-include=" + Overlay.mark("redirect"));

  private final Sandboxes sandboxes;
  private final Store store;

  Capture(Sandboxes sandboxes, Store store) {
    this.sandboxes = sandboxes;
    this.store = store;
  }

  BuiltSnapshot make(SnapshotSpec spec, SnapshotFiles files) throws IOException {
    try (OwnFiles own = sandboxes.hold(UUID.fromString(spec.getSandboxId()))) {
      var options = new ArrayList<>(MARKS);
      Path owners = Files.write(files.top().resolveSibling("owners"), ownerMap(own.ids()));
      options.addAll(List.of("--owner-map=" + owners, "--group-map=" + owners));
      Tar.unpack(
          Tar.pack(own.changes(), options),
          files.top(),
          MARKS,
          new Room(files.top(), spec.getFsCapacityBytes()));
      Files.delete(owners);
      sandboxes.removeAdditions(files.top());
      files.layOver(lasting(own.snapshot()));
      if (files.layers().size() > MAX_LAYERS) {
        SnapshotFiles flat = SnapshotFiles.create(files.top().resolveSibling("flat"));
        copy(files, flat);
        files.replaceWith(flat);
      }
    }
    return BuiltSnapshot.getDefaultInstance();
  }

  /** An upgrade replaces the built-in snapshot, so what builds on it gets a copy, made once. */
  private SnapshotFiles lasting(SnapshotFiles base) throws IOException {
    if (base.isStored()) {
      return base;
    }
    String version = base.top() + " " + Files.getLastModifiedTime(base.top());
    return store.await(
        BUILT_IN + UUID.nameUUIDFromBytes(version.getBytes(UTF_8)), files -> copy(base, files));
  }

  private static BuiltSnapshot copy(SnapshotFiles from, SnapshotFiles to) throws IOException {
    try (Fd merged = from.open()) {
      Tar.unpack(
          Tar.pack(merged.path(), List.of()),
          to.top(),
          List.of(),
          new Room(to.top(), Long.MAX_VALUE));
    }
    return BuiltSnapshot.getDefaultInstance();
  }

  /** From the node's ids to those that the sandbox sees. */
  private static List<String> ownerMap(IdRange ids) {
    return IntStream.range(0, ids.size())
        .mapToObj(id -> "+" + (ids.first() + id) + " +" + id)
        .toList();
  }
}
