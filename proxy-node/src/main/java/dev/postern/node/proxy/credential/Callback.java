package dev.postern.node.proxy.credential;

import dev.postern.policy.CallbackUrl;

/**
 * A service of the user's that supplies a host's headers. It belongs to one sandbox under one
 * policy, and so does what it has cached.
 *
 * @param fullRequest whether it is shown each request, and so nothing is cached
 */
public record Callback(
    CallbackUrl url,
    Credential.Headers requestHeaders,
    boolean fullRequest,
    CallbackSigner signer,
    CallbackCache cache)
    implements Credential {

  /** The URL may hold a token. */
  @Override
  public String toString() {
    return "Callback[" + url.destination() + "]";
  }
}
