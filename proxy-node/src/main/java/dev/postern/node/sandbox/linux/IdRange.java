package dev.postern.node.sandbox.linux;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The node's user and group ids that a sandbox sees as 0 and up. */
public record IdRange(int first, int size) {
  /** All that an ordinary user has to give: their own id, which the node sees as root. */
  public static final IdRange SINGLE = new IdRange(0, 1);

  private static final Supplier<Boolean> AVAILABLE = Suppliers.memoize(IdRange::mapsEveryId);

  /** Whether the node has ranges to give: only the machine's first user namespace maps every id. */
  public static boolean areAvailable() {
    return AVAILABLE.get();
  }

  public boolean isSingle() {
    return equals(SINGLE);
  }

  private static boolean mapsEveryId() {
    try {
      return Files.readString(Path.of("/proc/self/uid_map")).strip().endsWith(" 4294967295");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
