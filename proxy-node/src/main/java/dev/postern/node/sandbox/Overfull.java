package dev.postern.node.sandbox;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jboss.logging.Logger;

/** The sizes at which a sandbox was stopped for its disk, since it last had room. */
record Overfull(Path file) {
  private static final Logger LOG = Logger.getLogger(Overfull.class);

  /** Each start lets it write until the next look, so one that keeps coming back must stay down. */
  private static final int MAX_STOPS = 3;

  List<Long> stops() throws IOException {
    return Files.exists(file)
        ? Files.readAllLines(file).stream().map(Longs::tryParse).filter(Objects::nonNull).toList()
        : List.of();
  }

  void add(long size) throws IOException {
    var sizes = new ArrayList<>(stops());
    sizes.add(size);
    save(sizes);
  }

  void raiseLast(long size) throws IOException {
    var sizes = new ArrayList<>(stops());
    sizes.add(sizes.isEmpty() ? size : Math.max(size, sizes.removeLast()));
    save(sizes);
  }

  /** A disk that is too full for this must not keep the sandbox from being stopped. */
  private void save(List<Long> sizes) {
    try {
      Path draft =
          Files.write(
              file.resolveSibling("overfull.new"), sizes.stream().map(String::valueOf).toList());
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      LOG.warnf("A sandbox's size could not be noted: %s", e);
    }
  }

  void clear() throws IOException {
    Files.deleteIfExists(file);
  }

  void checkMayStart(long capacity, boolean scarce) throws IOException {
    List<Long> stops = stops();
    if (stops.size() >= MAX_STOPS && (scarce || stops.getLast() > capacity)) {
      throw new IOException(
          "it was stopped for its size %d times in a row, and %s"
              .formatted(
                  stops.size(),
                  scarce
                      ? "its node's disk is still nearly full"
                      : "is still too large: raise its fs_capacity_bytes"));
    }
  }
}
