package dev.postern.node.proxy.credential;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.CallbackUrl;
import dev.postern.policy.InvalidInput;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.concurrent.Future;
import java.util.function.Consumer;

/** The proxy's own requests for a credential. The sandbox has no way to where they go. */
public interface Calls {
  /**
   * Posts the body, and retries within one deadline. Fails with {@link Refused}; can be cancelled.
   *
   * @param failure how the message of a failure starts
   * @param head makes the head of each attempt
   * @param read gets the reply's status and body, unless that status is worth another try. It
   *     throws {@link InvalidInput}, which quotes no secret
   */
  <T> Future<T> post(
      String failure, CallbackUrl url, Consumer<HttpHeaders> head, byte[] body, Reader<T> read);

  /** Reads a reply. */
  interface Reader<T> {
    T read(int status, byte[] body);

    /** Words for a reply that is worth another try. */
    default String describe(int status, byte[] body) {
      return "it answered " + status;
    }
  }
}
