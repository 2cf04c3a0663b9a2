package dev.postern.bench.proxy;

import dev.postern.bench.lab.Origin;
import java.util.stream.Stream;

/** A proxy under test, on the way to one origin. */
interface Proxy extends AutoCloseable {
  Origin origin();

  /** Runs a client so that it passes through this proxy, and gives what it prints. */
  String run(String program, String arguments);

  /** The processes that do the job. */
  Stream<ProcessHandle> processes();

  @Override
  void close();

  /** User and system time so far, of all threads. */
  default double cpuSeconds() {
    return processes()
        .mapToDouble(process -> process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9)
        .sum();
  }

  /** The part of that which a JVM has spent compiling. */
  default double compilerSeconds() {
    return 0;
  }
}
