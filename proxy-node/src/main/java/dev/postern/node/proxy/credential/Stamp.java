package dev.postern.node.proxy.credential;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;

/** What one request gets on its way out. */
public interface Stamp {
  /** Called last of all, and again for each attempt. */
  void applyTo(HttpRequest head);

  /** Takes ownership of a chunk of the body, and gives what to send. Throws {@link Refused}. */
  default HttpContent pass(HttpContent chunk) {
    return chunk;
  }

  /** Those that were obtained for this request, and that its reply must not hold. */
  default List<Secret> secrets() {
    return List.of();
  }

  /** The origin has answered 401. */
  default void onRejected() {}

  /** The exchange has ended. */
  default void close() {}
}
