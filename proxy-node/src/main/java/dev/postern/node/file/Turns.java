package dev.postern.node.file;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.linux.Task;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;

/** Bounds the threads and buffers of file calls. One that must wait for its turn holds neither. */
final class Turns {
  static final int TRANSFER = 1;

  /** A search keeps a processor busy, and the sandbox's CPU limit does not count it. */
  static final int SEARCH = 4;

  private static final int PER_SANDBOX = 16;
  private static final int PER_NODE = 192;
  private static final Duration WAIT = Duration.ofSeconds(15);

  private final Semaphore node = new Semaphore(PER_NODE, true);
  private final Map<Sandbox, Semaphore> sandboxes =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Does the work on a platform thread of its own. */
  void take(Sandbox sandbox, int weight, Task.Work work) throws IOException {
    Semaphore own = sandboxes.computeIfAbsent(sandbox, _ -> new Semaphore(PER_SANDBOX, true));
    holding(own, weight, "sandbox", () -> holding(node, weight, "node", () -> Task.run(work)));
  }

  private static void holding(Semaphore turns, int weight, String whose, Task.Work work)
      throws IOException {
    if (!Uninterruptibles.tryAcquireUninterruptibly(turns, weight, WAIT)) {
      throw Refusals.because(
          Status.RESOURCE_EXHAUSTED,
          "the " + whose + " is busy with its limit of file calls at once");
    }
    try {
      work.run();
    } finally {
      turns.release(weight);
    }
  }
}
