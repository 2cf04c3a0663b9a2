package dev.postern.node.proxy.credential;

import dev.postern.policy.Destination;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One callback's answers, by host and port. For one event loop. */
public final class CallbackCache {
  private static final int MAX_ENTRIES = 1_024;
  private static final Duration DROP_AT_MOST_EVERY = Duration.ofSeconds(10);

  private static final class Entry {
    @Nullable Future<Credential.Headers> answer;
    Instant expires = Instant.MAX;
    Instant dropped = Instant.MIN;
  }

  private final Duration ttl;
  private final InstantSource clock;
  private final LinkedHashMap<Destination, Entry> entries = new LinkedHashMap<>(4, 0.75f, true);

  CallbackCache(Duration ttl, InstantSource clock) {
    this.ttl = ttl;
    this.clock = clock;
  }

  /** Misses that overlap share one call. A failure is not kept. */
  public Future<Credential.Headers> get(
      Destination destination, Supplier<Future<Credential.Headers>> call) {
    Entry entry = entries.computeIfAbsent(destination, _ -> new Entry());
    if (entries.size() > MAX_ENTRIES) {
      entries.pollFirstEntry();
    }
    if (entry.answer != null && clock.instant().isBefore(entry.expires)) {
      return entry.answer;
    }
    Future<Credential.Headers> answer = call.get();
    entry.answer = answer;
    entry.expires = Instant.MAX;
    return answer.addListener(
        _ -> entry.expires = answer.isSuccess() ? clock.instant().plus(ttl) : Instant.MIN);
  }

  /**
   * The origin answered these headers with 401. A sandbox can cause that at will, hence the limit.
   */
  public void rejected(Destination destination, Credential.Headers headers) {
    Entry entry = entries.get(destination);
    Instant now = clock.instant();
    if (entry != null
        && entry.answer != null
        && headers.equals(entry.answer.getNow())
        && !now.minus(DROP_AT_MOST_EVERY).isBefore(entry.dropped)) {
      entry.answer = null;
      entry.dropped = now;
    }
  }
}
