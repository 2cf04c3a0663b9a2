package dev.postern.bench;

import dev.postern.e2e.Host;
import java.nio.file.Path;

/** A process's resident memory. The kernel keeps the peak, so no spike falls between samples. */
record ResidentMemory(long pid) {
  double mebibytes() {
    return field("VmRSS");
  }

  /** How far it rises during the action, in MiB. */
  double riseDuring(Runnable action) {
    Host.write(file("clear_refs"), "5"); // Resets the peak: see proc_pid_clear_refs(5).
    double before = field("VmHWM");
    action.run();
    return field("VmHWM") - before;
  }

  private double field(String name) {
    String status = Host.read(file("status"));
    return Long.parseLong(status.replaceAll("(?s).*" + name + ":\\s*(\\d+) kB.*", "$1")) / 1024.0;
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
