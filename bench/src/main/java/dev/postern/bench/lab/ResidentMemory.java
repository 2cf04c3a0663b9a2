package dev.postern.bench.lab;

import dev.postern.e2e.Host;
import java.nio.file.Path;

/** A process's resident memory. The kernel keeps the peak, so no spike falls between samples. */
public record ResidentMemory(long pid) {
  public double mebibytes() {
    return mebibytesIn(file("status"), "VmRSS");
  }

  public double peak() {
    return mebibytesIn(file("status"), "VmHWM");
  }

  public void resetPeak() {
    Host.write(file("clear_refs"), "5"); // See proc_pid_clear_refs(5).
  }

  /** How far it rises during the action, in MiB. */
  public double riseDuring(Runnable action) {
    resetPeak();
    double before = peak();
    action.run();
    return peak() - before;
  }

  /** One field of a file in {@code /proc}. */
  public static double mebibytesIn(Path file, String field) {
    return Long.parseLong(Host.read(file).replaceAll("(?s).*" + field + ":\\s*(\\d+) kB.*", "$1"))
        / 1024.0;
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
