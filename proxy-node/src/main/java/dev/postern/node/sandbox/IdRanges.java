package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Gives each sandbox 65,536 ids of its own. The kernel limits pipe memory, epoll watches and more
 * for each user, so sandboxes that shared ids could starve each other.
 */
final class IdRanges {
  /** Far above accounts and {@code /etc/subuid}, inside what systemd leaves to containers. */
  private static final int FIRST_ID = 1 << 30;

  private static final int SIZE = 1 << 16;
  private static final int COUNT = Host.MAX_SANDBOXES;

  private final BitSet taken = new BitSet(COUNT);

  /** The range that an id lies in, if it is a sandbox's. */
  static Optional<IdRange> containing(int id) {
    return id < FIRST_ID ? Optional.empty() : Optional.of(new IdRange(id - id % SIZE, SIZE));
  }

  /** Takes a free range at random, so that two nodes on one machine seldom take the same. */
  synchronized IdRange take() throws IOException {
    int index = taken.nextClearBit(ThreadLocalRandom.current().nextInt(COUNT));
    if (index == COUNT) {
      index = taken.nextClearBit(0);
    }
    if (index == COUNT) {
      throw new IOException("the node holds its limit of " + COUNT + " sandboxes");
    }
    taken.set(index);
    return new IdRange(FIRST_ID + index * SIZE, SIZE);
  }

  synchronized void keep(IdRange range) {
    taken.set(indexOf(range));
  }

  synchronized void release(IdRange range) {
    taken.clear(indexOf(range));
  }

  private static int indexOf(IdRange range) {
    return (range.first() - FIRST_ID) / SIZE;
  }
}
