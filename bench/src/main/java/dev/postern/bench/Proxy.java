package dev.postern.bench;

import dev.postern.e2e.Result;
import java.time.Duration;
import java.util.stream.Stream;

/** A proxy under test. Its job: TLS in, set {@link Lab#AUTHORIZATION}, verified TLS out. */
interface Proxy {
  /** Runs h2load with these arguments, so that its requests pass through this proxy. */
  Result load(String arguments);

  /** The processes that do the job. */
  Stream<ProcessHandle> processes();

  /** Whether it is compiled as it runs, and so needs a long warm-up. */
  default boolean warmsUp() {
    return false;
  }

  /** User and system time so far, of all threads. */
  default Duration cpuTime() {
    return processes()
        .map(process -> process.info().totalCpuDuration().orElseThrow())
        .reduce(Duration.ZERO, Duration::plus);
  }
}
