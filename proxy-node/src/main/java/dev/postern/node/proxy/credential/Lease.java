package dev.postern.node.proxy.credential;

import dev.postern.node.proxy.upstream.Futures;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Headers that someone else supplies, kept for a while. For one event loop. */
public final class Lease {
  private static final Duration DROP_AT_MOST_EVERY = Duration.ofSeconds(10);

  /** An answer, and how long it may be used. */
  public record Grant(Headers headers, Duration life) {}

  private final InstantSource clock;
  private @Nullable Future<Stamp> answer;
  private Instant expires = Instant.MAX;
  private Instant dropped = Instant.MIN;
  private List<Secret> latest = List.of();

  public Lease(InstantSource clock) {
    this.clock = clock;
  }

  /** Misses that overlap share one call. A failure is not kept. */
  public Future<Stamp> get(EventExecutor loop, Supplier<Future<Grant>> call) {
    if (answer != null && clock.instant().isBefore(expires)) {
      return answer;
    }
    Future<Grant> grant = call.get();
    expires = Instant.MAX;
    grant.addListener(
        _ -> expires = grant.isSuccess() ? clock.instant().plus(grant.getNow().life) : Instant.MIN);
    answer = Futures.map(loop, grant, given -> new Leased(given.headers));
    return answer;
  }

  /** Those of the last answer, even if it has expired. */
  public List<Secret> secrets() {
    return latest;
  }

  private final class Leased implements Stamp {
    private final Headers headers;

    Leased(Headers headers) {
      this.headers = headers;
      latest = headers.secrets();
    }

    @Override
    public void applyTo(HttpRequest head) {
      headers.applyTo(head);
    }

    @Override
    public HttpContent pass(HttpContent chunk) {
      return headers.pass(chunk);
    }

    @Override
    public List<Secret> secrets() {
      return headers.secrets();
    }

    /** A sandbox can cause a 401 at will, hence the limit. */
    @Override
    public void onRejected() {
      Instant now = clock.instant();
      if (answer != null
          && equals(answer.getNow())
          && !now.minus(DROP_AT_MOST_EVERY).isBefore(dropped)) {
        answer = null;
        dropped = now;
      }
    }
  }
}
