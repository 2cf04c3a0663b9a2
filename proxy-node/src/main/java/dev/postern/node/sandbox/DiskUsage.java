package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.math.LongMath;
import dev.postern.node.sandbox.linux.Overlay;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Volume;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Counts what a sandbox's own files take of the node's volume. */
final class DiskUsage {
  private static final int MAX_OPEN_FILES = 100_000;

  private static final String WRITTEN = "write_bytes: ";

  private DiskUsage() {}

  /** A file's blocks are shared among its links. {@code find} walks a tree of any depth. */
  static long ofTree(Path dir) throws IOException {
    Process find =
        Programs.prepare(List.of("find", dir.toString(), "-xdev", "-printf", "%b %n %y\\n"))
            .redirectOutput(ProcessBuilder.Redirect.PIPE)
            .start();
    try (var entries = find.inputReader(US_ASCII)) {
      return entries.lines().mapToLong(DiskUsage::ofEntry).sum();
    } finally {
      find.destroyForcibly();
    }
  }

  private static long ofEntry(String line) {
    String[] fields = line.split(" ", 3);
    long bytes = Math.max(Long.parseLong(fields[0]) * 512, Volume.BYTES_PER_FILE);
    return fields[2].equals("d") ? bytes : bytes / Math.max(1, Long.parseLong(fields[1]));
  }

  /**
   * Files that are deleted, and that the processes listed in this {@code /proc} have open or
   * mapped.
   */
  static long ofDeletedFiles(Path proc) {
    var sizes = new HashMap<Object, Long>();
    processes(proc)
        .flatMap(process ->
            Stream.of("fd", "map_files").flatMap(links -> list(process.resolve(links)).stream()))
        .limit(MAX_OPEN_FILES)
        .forEach(link -> addIfDeleted(link, sizes));
    return sizes.values().stream().reduce(0L, LongMath::saturatedAdd);
  }

  /** All that those processes have ever written to a disk, wherever it is hidden now. */
  static long written(Path proc) {
    return processes(proc)
        .mapToLong(process -> {
          try (var lines = Files.lines(process.resolve("io"))) {
            return lines
                .filter(line -> line.startsWith(WRITTEN))
                .mapToLong(line -> Long.parseLong(line.substring(WRITTEN.length())))
                .sum();
          } catch (IOException | UncheckedIOException ended) {
            return 0;
          }
        })
        .sum();
  }

  private static Stream<Path> processes(Path proc) {
    return list(proc).stream()
        .filter(entry -> Character.isDigit(entry.getFileName().toString().charAt(0)));
  }

  private static void addIfDeleted(Path link, Map<Object, Long> sizes) {
    try {
      if (Files.readSymbolicLink(link).toString().endsWith(" (deleted)") && Overlay.holds(link)) {
        var file = Files.readAttributes(link, BasicFileAttributes.class);
        sizes.put(file.fileKey(), file.size());
      }
    } catch (IOException _) {
      // It was closed meanwhile.
    }
  }

  private static List<Path> list(Path dir) {
    try (var entries = Files.list(dir)) {
      return entries.limit(MAX_OPEN_FILES).toList();
    } catch (IOException | UncheckedIOException ended) {
      return List.of();
    }
  }
}
