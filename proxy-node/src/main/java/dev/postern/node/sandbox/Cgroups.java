package dev.postern.node.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** A container's cgroups, of version 1 or 2. An ordinary user's container has none. */
final class Cgroups {
  /** How often the kernel has refused it a process, and killed one for its memory. */
  record Strikes(long forks, long kills) {}

  private final List<Path> dirs;
  private final List<Path> forks;
  private final List<Path> kills;

  Cgroups(List<Path> dirs) {
    this.dirs = dirs;
    forks = files("pids.events");
    kills = files("memory.events", "memory.oom_control");
  }

  /** Moves a process of the node into them. */
  void add(long pid) throws IOException {
    for (Path dir : dirs) {
      Files.writeString(dir.resolve("cgroup.procs"), Long.toString(pid), StandardOpenOption.WRITE);
    }
  }

  Strikes strikes() {
    return new Strikes(count(forks, "max "), count(kills, "oom_kill "));
  }

  private List<Path> files(String... names) {
    return dirs.stream()
        .flatMap(dir -> Stream.of(names).map(dir::resolve))
        .filter(Files::exists)
        .toList();
  }

  private static long count(List<Path> files, String key) {
    long count = 0;
    for (Path file : files) {
      try {
        for (String line : Files.readAllLines(file)) {
          count += line.startsWith(key) ? Long.parseLong(line.substring(key.length())) : 0;
        }
      } catch (IOException _) {
        // The container has ended.
      }
    }
    return count;
  }
}
