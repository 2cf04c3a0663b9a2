package dev.postern.bench.api;

import dev.postern.e2e.Box;
import dev.postern.e2e.World;
import java.time.Duration;
import java.util.List;

/** Real files to search and to copy: Python's library and its packages, once or ten times over. */
final class Trees {
  static final List<Integer> COPIES = List.of(1, 10);

  private Trees() {}

  /** Puts that many copies under {@code /tree}, and says how large it is. */
  static String plant(Box box, int copies) {
    String script =
        """
        mkdir -p /tree && cd /tree && for copy in $(seq %d); do cp -r %s $copy; done
        echo "$(find -type f | wc -l) files, $(du -sm . | cut -f1) MiB"
        """
            .formatted(copies, World.TOOLS.resolve("envs/test/lib/python3.13"));
    return box.run(script, Duration.ofMinutes(5)).output();
  }
}
