package dev.postern.node.proxy.egress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.proto.EgressEvent;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;

/**
 * One sandbox's events, on their way from its event loop to its files. They go in batches, and what
 * the log's thread has no room for is dropped and counted, so no request ever waits for a disk.
 */
public final class Journal {
  private static final int BATCH = 512;
  private static final int LINGER_MILLIS = 50;

  private final EgressLog log;
  private final EventExecutor loop;
  private final Segments segments;
  private final Reached reached;
  private final OperatorLines lines;
  private final Semaphore room = new Semaphore(16 * BATCH);
  private List<Event> batch = new ArrayList<>();
  private long dropped;
  private boolean flushIsDue;
  private boolean closed;

  Journal(EgressLog log, UUID sandbox, Path dir, EventExecutor loop) throws IOException {
    this.log = log;
    this.loop = loop;
    segments = new Segments(dir);
    reached = new Reached(dir);
    lines = new OperatorLines(sandbox, System::nanoTime);
  }

  /** The event has ended, and is the journal's from now on. */
  public void add(Event event) {
    event.end();
    batch.add(event);
    if (batch.size() >= BATCH) {
      flush();
    }
    flushSoon();
  }

  /** The sandbox has reached something that this entry of an allow list covers. */
  public void reached(String entry) {
    if (!closed && reached.isNew(entry)) {
      log.write(() -> reached.append(entry));
    }
  }

  /** For any other thread. Returns once all that has ended is in the files. */
  public void settle() {
    loop.submit(this::flush).syncUninterruptibly();
    log.awaitWrites();
  }

  /** For any other thread. Afterwards the folder may be erased. */
  public void close() {
    loop.submit(this::flush)
        .syncUninterruptibly(); // The streams of closed connections end after this.
    loop.submit(
            () -> {
              flush();
              closed = true;
              long lost = dropped;
              log.write(() -> {
                countDropped(lost);
                lines.close();
              });
            })
        .syncUninterruptibly();
    log.awaitWrites();
  }

  private void flushSoon() {
    if (!flushIsDue) {
      flushIsDue = true;
      loop.schedule(
          () -> {
            flushIsDue = false;
            flush();
          },
          LINGER_MILLIS,
          MILLISECONDS);
    }
  }

  private void flush() {
    List<Event> events = batch;
    batch = new ArrayList<>();
    if (closed || (events.isEmpty() && dropped == 0)) {
      return;
    }
    int size = events.size() + 1;
    if (!takeRoom(size)) {
      dropped += events.size();
      flushSoon();
      return;
    }
    long skipped = dropped;
    dropped = 0;
    log.write(() -> {
      try {
        store(events, skipped);
      } catch (IOException e) {
        log.meters().countDropped(events.size());
        throw e;
      } finally {
        room.release(size);
        log.room().release(size);
      }
    });
  }

  private boolean takeRoom(int size) {
    if (!room.tryAcquire(size)) {
      return false;
    }
    boolean taken = log.room().tryAcquire(size);
    if (!taken) {
      room.release(size);
    }
    return taken;
  }

  private void store(List<Event> events, long skipped) throws IOException {
    countDropped(skipped);
    long id = segments.takeIds(skipped + events.size()) + skipped;
    var records = new ArrayList<EgressEvent>(events.size() + 1);
    if (skipped > 0) {
      records.add(EgressEvent.newBuilder().setId(id - 1).build());
    }
    for (Event event : events) {
      EgressEvent record = event.toRecord(id++);
      records.add(record);
      log.meters().count(record);
      lines.write(record);
    }
    segments.append(records);
  }

  private void countDropped(long events) {
    log.meters().countDropped(events);
    lines.leftOut(events);
  }
}
