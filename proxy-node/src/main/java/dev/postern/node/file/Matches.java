package dev.postern.node.file;

import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The first matches by path and line, in whatever order they are found. It holds no others. */
final class Matches {
  private static final int MAX_MATCHES = 10_000;
  private static final int MAX_BYTES = 4 << 20;
  private static final Comparator<SearchMatch> ORDER =
      Comparator.comparing(SearchMatch::getPath).thenComparingLong(SearchMatch::getLine);

  private final int limit;
  private final PriorityQueue<SearchMatch> kept = new PriorityQueue<>(ORDER.reversed());
  private int bytes;
  private @Nullable SearchMatch firstDropped;

  /** 0 is as many as are allowed. */
  Matches(int limit) {
    this.limit = limit > 0 ? Math.min(limit, MAX_MATCHES) : MAX_MATCHES;
  }

  /** False if there is no place for it, nor for any that comes after it. */
  boolean add(SearchMatch match) {
    if (hasPlace(match)) {
      kept.add(match);
      bytes += match.getSerializedSize();
    }
    while (kept.size() > limit || bytes > MAX_BYTES) {
      firstDropped = kept.remove();
      bytes -= firstDropped.getSerializedSize();
    }
    return hasPlace(match);
  }

  /** Whether a match at this path, or under it, could still have a place. */
  boolean wants(String path) {
    return firstDropped == null || path.compareTo(firstDropped.getPath()) <= 0;
  }

  SearchReply reply(boolean cutShort) {
    return SearchReply.newBuilder()
        .addAllMatches(kept.stream().sorted(ORDER).toList())
        .setTruncated(cutShort || firstDropped != null)
        .build();
  }

  private boolean hasPlace(SearchMatch match) {
    return firstDropped == null || ORDER.compare(match, firstDropped) < 0;
  }
}
