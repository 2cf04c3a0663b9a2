package dev.postern.policy;

import dev.postern.policy.Destinations.Entry;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a list that are addresses or ranges. Two ranges are disjoint or nested, so one
 * that holds an address is the last to start at or before it, or lies around that one.
 */
final class Ranges {
  private record Range(Entry entry, Cidr cidr, @Nullable Range around) {}

  private static final class Start {
    static final Comparator<Start> ORDER =
        Comparator.<Start>comparingInt(start -> start.port)
            .thenComparingInt(start -> start.address.length)
            .thenComparing(start -> start.address, Arrays::compareUnsigned)
            .thenComparingInt(start -> start.bits);

    final int port;
    final byte[] address;
    final int bits;

    Start(Cidr cidr, int port) {
      this.port = port;
      address = cidr.first().ip().getAddress();
      bits = cidr.bits();
    }
  }

  private final NavigableMap<Start, Range> ranges = new TreeMap<>(Start.ORDER);

  Ranges(List<Entry> entries) {
    var sorted = new TreeMap<Start, Range>(Start.ORDER);
    for (Entry entry : entries) {
      if (entry.hosts() instanceof Hosts.Range(Cidr cidr)) {
        sorted.put(new Start(cidr, entry.port()), new Range(entry, cidr, null));
      }
    }
    sorted.forEach((start, range) ->
        ranges.put(
            start, new Range(range.entry, range.cidr, narrowest(range.cidr.first(), start.port))));
  }

  /** The narrowest entry that holds the address and has exactly this port. */
  @Nullable Entry find(Address address, int port) {
    Range found = narrowest(address, port);
    return found == null ? null : found.entry;
  }

  private @Nullable Range narrowest(Address address, int port) {
    var before = ranges.floorEntry(new Start(Cidr.of(address), port));
    Range range = before == null || before.getKey().port != port ? null : before.getValue();
    while (range != null && !range.cidr.contains(address)) {
      range = range.around;
    }
    return range;
  }
}
