package dev.postern.peer;

import com.google.common.util.concurrent.Uninterruptibles;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** A server that a service can't start without, and that may come up after it. */
public final class Dependency {
  private static final Logger LOG = Logger.getLogger(Dependency.class);
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private Dependency() {}

  /**
   * Returns once it is up.
   *
   * @param outage says why it is not, or throws if waiting won't help
   */
  public static void await(String name, String setting, Supplier<Optional<String>> outage) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    String said = "";
    for (Optional<String> why = outage.get(); why.isPresent(); why = outage.get()) {
      if (System.nanoTime() - deadline > 0) {
        throw new ConfigurationException(
            "%s: %s was not up after %d minutes: %s"
                .formatted(setting, name, PATIENCE.toMinutes(), why.get()));
      }
      if (!why.get().equals(said)) {
        said = why.get();
        LOG.infof("Waiting for %s, at %s: %s", name, setting, said);
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
    }
  }
}
