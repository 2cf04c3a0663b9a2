package dev.postern.peer;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jboss.logging.Logger;

/**
 * Lets a replica end without failing a request: it sends its callers elsewhere, and finishes what
 * it has. Quarkus's own way answers 503 on the connections that are still open.
 */
@Singleton
public class Drain {
  /** Of its observer, for those that must come after it. */
  public static final int PRIORITY = 1_000;

  private static final Logger LOG = Logger.getLogger(Drain.class);

  /** Weak, since a reply has only one handler for its end, and REST and gRPC each take it. */
  private final Set<HttpServerResponse> replies =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private final Duration delay;
  private final Duration timeout;
  private volatile boolean draining;
  private long begun;

  Drain(
      @ConfigProperty(name = "postern.shutdown-delay", defaultValue = "0s") Duration delay,
      @ConfigProperty(name = "postern.shutdown-timeout", defaultValue = "20s") Duration timeout) {
    this.delay = delay;
    this.timeout = timeout;
  }

  /** A reply that would never end by itself should end now. */
  public boolean hasBegun() {
    return draining;
  }

  void register(@Observes Filters filters) {
    filters.register(this::admit, 10_000);
  }

  private void admit(RoutingContext http) {
    replies.add(http.response());
    if (draining && http.request().version() == HttpVersion.HTTP_2) {
      var _ = http.request().connection().shutdown(timeout.toSeconds() + 1, TimeUnit.SECONDS);
    } else if (draining) {
      http.response().putHeader("Connection", "close");
    }
    http.next();
  }

  void drain(@Observes @Priority(PRIORITY) ShutdownDelayInitiatedEvent event) {
    draining = true;
    Uninterruptibles.sleepUninterruptibly(delay);
    begun = System.nanoTime();
    await("requests", 1, () -> replies.stream().allMatch(reply -> reply.ended() || reply.closed()));
  }

  /**
   * For a later observer. Waits for its work to be done, until that part of the time-out has
   * passed.
   */
  public void await(String work, double part, BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - begun > timeout.toNanos() * part) {
        LOG.warnf("Ending with %s under way, for POSTERN_SHUTDOWN_TIMEOUT", work);
        return;
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
  }
}
