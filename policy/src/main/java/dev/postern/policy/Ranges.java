package dev.postern.policy;

import com.google.common.primitives.Longs;
import dev.postern.policy.Destinations.Entry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a list that are addresses or ranges. Two ranges are disjoint or nested, so one
 * that holds an address is the last to start at or before it, or lies around that one.
 */
final class Ranges {
  private static final int KEY_LONGS = 3;

  private record Range(Entry entry, Cidr cidr, @Nullable Range around) {}

  private final List<Range> ranges = new ArrayList<>();

  /** Their keys, in order, and side by side so that a search touches little memory. */
  private final long[] keys;

  Ranges(List<Entry> entries) {
    var sorted = new TreeMap<long[], Range>(Arrays::compare);
    for (Entry entry : entries) {
      if (entry.hosts() instanceof Hosts.Range(Cidr cidr)) {
        long[] key = Longs.concat(keyOf(cidr.first(), entry.port()), new long[] {cidr.bits()});
        sorted.put(key, new Range(entry, cidr, null));
      }
    }
    keys = new long[sorted.size() * KEY_LONGS];
    sorted.forEach((key, range) -> {
      System.arraycopy(key, 0, keys, ranges.size() * KEY_LONGS, KEY_LONGS);
      ranges.add(
          new Range(range.entry, range.cidr, narrowest(range.cidr.first(), range.entry.port())));
    });
  }

  /** The narrowest entry that holds the address and has exactly this port. */
  @Nullable Entry find(Address address, int port) {
    Range found = narrowest(address, port);
    return found == null ? null : found.entry;
  }

  private @Nullable Range narrowest(Address address, int port) {
    long[] key = keyOf(address, port);
    int after = 0;
    for (int end = ranges.size(); after < end; ) {
      int middle = (after + end) >>> 1;
      int at = middle * KEY_LONGS;
      if (Arrays.compare(keys, at, at + KEY_LONGS, key, 0, KEY_LONGS) <= 0) {
        after = middle + 1;
      } else {
        end = middle;
      }
    }
    Range range = after == 0 ? null : ranges.get(after - 1);
    while (range != null && !(range.entry.port() == port && range.cidr.contains(address))) {
      range = range.around;
    }
    return range;
  }

  /** By port, family and address. Flipping the sign bits makes signed order the addresses' own. */
  private static long[] keyOf(Address address, int port) {
    byte[] bytes = address.ip().getAddress();
    ByteBuffer wide = ByteBuffer.wrap(Arrays.copyOf(bytes, 16));
    return new long[] {
      (long) port << 8 | bytes.length,
      wide.getLong() ^ Long.MIN_VALUE,
      wide.getLong() ^ Long.MIN_VALUE
    };
  }
}
