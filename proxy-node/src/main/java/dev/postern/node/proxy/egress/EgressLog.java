package dev.postern.node.proxy.egress;

import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.EventExecutor;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/** The node's egress logs: where each sandbox's is, and the one thread that writes them all. */
@Singleton
public class EgressLog {
  private static final Logger LOG = Logger.getLogger(EgressLog.class);
  private static final int MAX_WAITING_EVENTS = 65_536;
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  interface Write {
    void run() throws IOException;
  }

  private final Executor thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("egress").daemon().factory());
  private final Semaphore room = new Semaphore(MAX_WAITING_EVENTS);
  private final Meters meters;
  private boolean failing;

  EgressLog(MeterRegistry registry) {
    meters = new Meters(registry);
  }

  /** {@code stateDir} is the sandbox's folder. */
  public Journal open(UUID sandbox, Path stateDir, EventExecutor loop) throws IOException {
    return new Journal(this, sandbox, folder(stateDir), loop);
  }

  static Path folder(Path stateDir) {
    return stateDir.resolve("egress");
  }

  Semaphore room() {
    return room;
  }

  /** For the log's thread. */
  Meters meters() {
    return meters;
  }

  void write(Write write) {
    thread.execute(() -> {
      try {
        write.run();
        failing = false;
      } catch (IOException e) {
        if (!failing) {
          LOG.warnf("Egress events are dropped, since they can't be written: %s", e);
        }
        failing = true;
      }
    });
  }

  /** Gives up on a disk that has stalled, so that sandboxes can still be stopped. */
  void awaitWrites() {
    var done = new CountDownLatch(1);
    thread.execute(done::countDown);
    var _ = Uninterruptibles.awaitUninterruptibly(done, PATIENCE);
  }
}
