package dev.postern.e2e;

import java.nio.file.Path;

/** What a service's process holds. */
record Usage(long mebibytes, long descriptors, long threads) {
  static Usage of(Stack stack, String service) {
    Path process = Path.of("/proc/" + stack.pid(service));
    return new Usage(
        status(process, "VmRSS") >> 10,
        process.resolve("fd").toFile().list().length,
        status(process, "Threads"));
  }

  /** The most memory that it has held since this was last asked. */
  static long takePeakMebibytes(Stack stack, String service) {
    Path process = Path.of("/proc/" + stack.pid(service));
    long peak = status(process, "VmHWM") >> 10;
    Host.write(process.resolve("clear_refs"), "5");
    return peak;
  }

  private static long status(Path process, String key) {
    return Long.parseLong(
        Host.read(process.resolve("status")).replaceAll("(?s).*\n" + key + ":\\s*(\\d+).*", "$1"));
  }
}
