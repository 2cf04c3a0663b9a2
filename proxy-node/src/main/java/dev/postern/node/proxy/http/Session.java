package dev.postern.node.proxy.http;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.channel.Channel;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One connection of a sandbox, on which it speaks HTTP.
 *
 * @param verdict what the policy of this moment says of the connection's destination
 * @param onRefusal told of each request that is refused
 */
public record Session(
    Supplier<Verdict<Credential>> verdict,
    boolean tls,
    Origins origins,
    Consumer<Refusal> onRefusal) {
  /** Adds the handlers to the end of the channel's pipeline. */
  public void serve(Channel channel) {
    Http1Server.serve(channel, this);
  }
}
