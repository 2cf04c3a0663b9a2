package dev.postern.node.proxy.credential;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.Reason;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.concurrent.Future;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Supplier;

/** The request that a credential is asked for, and what the proxy can do for it meanwhile. */
public interface Occasion {
  /** A copy of the head that would go out. */
  HttpRequest head();

  Destination destination();

  boolean tls();

  EventLoop loop();

  Calls calls();

  /** The sandbox's, for bytes that are kept. */
  Budget.Share budget();

  /** Reads the body until it ends, is over the limit, or that time has passed. */
  Future<Gathered> gather(int limit, Duration patience);

  /** Cancels the work when the exchange ends. */
  <T> Future<T> tie(Future<T> work);

  /**
   * The start of a body.
   *
   * @param view throws once the exchange has ended, and its buffer may be another's
   */
  record Gathered(Supplier<ByteBuffer> view, boolean whole) {
    /** Not to be kept. */
    public ByteBuffer bytes() {
      return view.get();
    }
  }

  /** Reads all of the body, or fails with 413. */
  default Future<Gathered> wholeBody(int limit, String why) {
    var tooLarge =
        new Refused(
            Reason.BODY_TOO_LARGE, "%s, so it may have at most %d MiB".formatted(why, limit >> 20));
    if (HttpUtil.getContentLength(head(), 0L) > limit) {
      throw tooLarge;
    }
    return Futures.map(
        loop(),
        gather(limit, Duration.ofMinutes(10)),
        body -> {
          if (!body.whole()) {
            throw body.bytes().remaining() >= limit
                ? tooLarge
                : new Refused(Reason.BAD_REQUEST, "its body took over 10 minutes");
          }
          return body;
        });
  }
}
