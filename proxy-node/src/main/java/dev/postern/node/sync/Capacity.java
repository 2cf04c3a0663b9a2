package dev.postern.node.sync;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import dev.postern.node.sandbox.Host;
import dev.postern.policy.InvalidInput;
import dev.postern.proto.Room;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Whether the node can take another sandbox. */
@Singleton
class Capacity {
  private static final long MIN_FREE_MEMORY_KIBIBYTES = 256 << 10;
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable: *(\\d+) kB");

  private final Host host;
  private final int maxSandboxes;

  Capacity(
      Host host,
      @ConfigProperty(name = "postern.max-sandboxes", defaultValue = "4096") String setting) {
    this.host = host;
    maxSandboxes = requireNonNullElse(Ints.tryParse(setting.strip()), -1);
    if (maxSandboxes < 0 || maxSandboxes > Host.MAX_SANDBOXES) {
      throw new InvalidInput(
          "POSTERN_MAX_SANDBOXES: write a whole number from 0 to " + Host.MAX_SANDBOXES);
    }
  }

  Room room() throws IOException {
    Matcher memory = AVAILABLE.matcher(Files.readString(Path.of("/proc/meminfo")));
    boolean lowOnMemory =
        memory.find() && Long.parseLong(memory.group(1)) < MIN_FREE_MEMORY_KIBIBYTES;
    String shortage = host.volume().isScarce() ? "storage" : lowOnMemory ? "memory" : "";
    return Room.newBuilder().setMaxSandboxes(maxSandboxes).setShortage(shortage).build();
  }
}
