package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The rows, Vault entries, files, mounts, cgroups and processes that a stack has at one moment. */
record Traces(Stack stack, Set<String> all) {
  static Traces of(Stack stack) {
    var traces = new HashSet<String>();
    // A row by its first column, since a node's row changes with each heartbeat.
    stack
        .dumpDatabase()
        .lines()
        .filter(line -> line.contains("\t") && !line.contains("\tDELETED\t")) // A snapshot's stays.
        .forEach(row -> traces.add("row " + row.substring(0, row.indexOf('\t'))));
    vaultEntries(stack, "postern/metadata/").forEach(path -> traces.add("vault " + path));
    Host.run("find", stack.home().resolve("node").toString(), "-maxdepth", "2")
        .stdout()
        .lines()
        .forEach(file -> traces.add("file " + file));
    // By its place, since a new process of the node has new mounts at the old places.
    Host.run("sh", "-c", "cat /proc/[0-9]*/mounts")
        .stdout()
        .lines()
        .forEach(mount -> traces.add("mount " + mount));
    Host.run("find", "/sys/fs/cgroup", "-name", "postern-*", "-prune")
        .stdout()
        .lines()
        .forEach(cgroup -> traces.add("cgroup " + cgroup));
    List<Long> services = Stack.SERVICES.stream().map(stack::pid).toList();
    ProcessHandle.allProcesses()
        .filter(process -> !services.contains(process.pid()))
        .filter(process -> !process.info().command().orElse("").endsWith("postgres"))
        .forEach(process -> traces.add("process " + process + " " + process.info().command()));
    return new Traces(stack, traces);
  }

  List<String> added() {
    return of(stack).all.stream().filter(trace -> !all.contains(trace)).toList();
  }

  /** Waits for the sweepers. */
  void assertNoneAdded() {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofSeconds(1))
        .pollInSameThread()
        .untilAsserted(() -> assertThat(added()).isEmpty());
  }

  long count(String kind) {
    return all.stream().filter(trace -> trace.startsWith(kind + " ")).count();
  }

  private static Stream<String> vaultEntries(Stack stack, String path) {
    if (!path.endsWith("/")) {
      return Stream.of(path);
    }
    return stack
        .vault(stack.vaultRootToken(), "list", path)
        .stdout()
        .lines()
        .skip(2) // The table's heading.
        .flatMap(name -> vaultEntries(stack, path + name));
  }
}
