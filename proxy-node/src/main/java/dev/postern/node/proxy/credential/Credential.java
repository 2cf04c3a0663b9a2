package dev.postern.node.proxy.credential;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.Refusal;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import java.util.List;

/** How a rule authenticates a request. It belongs to one sandbox under one policy. */
public interface Credential {
  /** Fails with, or throws, {@link Refused}. */
  Future<? extends Stamp> stampFor(Occasion request);

  /**
   * The names of the headers that such a request would get, as far as is known with no call and no
   * body. Throws {@link Refused}. For any thread.
   */
  List<String> rehearse(HttpRequest head, Destination destination);

  /** What no reply from that destination may hold. The same objects, for as long as they last. */
  default List<Secret> secrets(Destination destination) {
    return List.of();
  }

  /** The rule needs a secret that we don't have, so its requests must not go out. */
  record Unavailable(Refusal refusal) implements Credential {
    @Override
    public Future<Stamp> stampFor(Occasion request) {
      throw new Refused(refusal);
    }

    @Override
    public List<String> rehearse(HttpRequest head, Destination destination) {
      throw new Refused(refusal);
    }
  }
}
