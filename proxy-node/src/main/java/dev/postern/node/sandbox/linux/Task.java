package dev.postern.node.sandbox.linux;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Work on a throwaway platform thread. Closing it waits for the work, and throws its failure.
 *
 * <p>Such a thread may block in the kernel, or enter a namespace. Once it has entered one, it must
 * start no process and no thread: they would stay there.
 */
public final class Task implements AutoCloseable {
  /** What a task does. */
  public interface Work {
    void run() throws IOException;
  }

  private final FutureTask<Boolean> outcome;
  private final Thread thread;

  private Task(Work work) {
    outcome =
        new FutureTask<>(() -> {
          work.run();
          return true;
        });
    thread = Thread.ofPlatform().name("sandbox-task").daemon().start(outcome);
  }

  public static Task start(Work work) {
    return new Task(work);
  }

  public static void run(Work work) throws IOException {
    start(work).close();
  }

  @Override
  public void close() throws IOException {
    // Not outcome.get(): waking a virtual thread from the task's could start a carrier there.
    Uninterruptibles.joinUninterruptibly(thread);
    try {
      Futures.getDone(outcome);
    } catch (ExecutionException e) {
      Throwables.throwIfInstanceOf(outcome.exceptionNow(), IOException.class);
      Throwables.throwIfUnchecked(outcome.exceptionNow());
      throw new IOException(e);
    }
  }
}
