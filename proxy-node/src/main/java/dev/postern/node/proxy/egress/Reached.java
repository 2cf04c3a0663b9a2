package dev.postern.node.proxy.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.postern.proto.Suggestion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The entries that cover all that a sandbox has reached. They outlast its events, in a file of
 * lines.
 */
final class Reached {
  private static final int MAX_ENTRIES = 2_000;
  private static final String FILE = "reached";
  private static final Pattern WHOLE_LINE = Pattern.compile("[!-~]+;");

  private final Path dir;
  private final Set<String> known;

  Reached(Path dir) throws IOException {
    this.dir = dir;
    known = read(dir);
  }

  /** For the sandbox's event loop. */
  boolean isNew(String entry) {
    return known.size() < MAX_ENTRIES && known.add(entry);
  }

  /** For the log's thread. The semicolon shows that the line is whole. */
  void append(String entry) throws IOException {
    if (!Files.isDirectory(dir)) {
      Files.createDirectory(dir);
    }
    Files.writeString(dir.resolve(FILE), "\n" + entry + ";", CREATE, APPEND);
  }

  static Suggestion suggest(Path dir) throws IOException {
    Set<String> entries = read(dir);
    return Suggestion.newBuilder()
        .addAllAllowList(new TreeSet<>(entries))
        .setTruncated(entries.size() >= MAX_ENTRIES)
        .build();
  }

  private static Set<String> read(Path dir) throws IOException {
    try {
      return Files.readAllLines(dir.resolve(FILE), ISO_8859_1).stream()
          .filter(WHOLE_LINE.asMatchPredicate())
          .map(line -> line.substring(0, line.length() - 1))
          .collect(Collectors.toCollection(HashSet::new));
    } catch (NoSuchFileException _) {
      return new HashSet<>();
    }
  }
}
