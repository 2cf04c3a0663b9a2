package dev.postern.node.proxy.aws;

import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request's new signature. */
final class Signing implements Stamp {
  static final String CONTENT_HASH = "x-amz-content-sha256";
  static final String SIGNED_CHUNKS = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD";

  /** What is replaced, or may change on the way. */
  private static final Set<String> NEVER_SIGNED =
      Set.of(
          "authorization",
          "connection",
          "expect",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "user-agent",
          "x-amzn-trace-id");

  private final SigV4 signer;
  private final Optional<Secret> sessionToken;
  private final Claim claim;
  private final String payloadHash;
  private final Budget.Share budget;
  private @Nullable Chunks chunks;

  Signing(
      SigV4 signer,
      Optional<Secret> sessionToken,
      Claim claim,
      String payloadHash,
      Budget.Share budget) {
    this.signer = signer;
    this.sessionToken = sessionToken;
    this.claim = claim;
    this.payloadHash = payloadHash;
    this.budget = budget;
  }

  @Override
  public void applyTo(HttpRequest head) {
    HttpHeaders headers = head.setUri(claim.target()).headers().remove("x-amz-security-token");
    sessionToken.ifPresent(
        token -> headers.set("x-amz-security-token", new AsciiString(token.reveal(), false)));
    if (claim.scope().isS3()) {
      headers.set(CONTENT_HASH, payloadHash);
    }
    SigV4.Chain chain = signer.sign(head, claim.scope(), this::signs, payloadHash, Instant.now());
    close();
    chunks = payloadHash.startsWith(SIGNED_CHUNKS) ? new Chunks(chain, budget) : null;
  }

  private boolean signs(String header) {
    return claim.signedHeaders().contains(header)
        && !NEVER_SIGNED.contains(header)
        && !header.startsWith("x-forwarded-");
  }

  @Override
  public HttpContent pass(HttpContent chunk) {
    return chunks == null
        ? chunk
        : chunk.replace(chunks.pass(chunk.content(), chunk instanceof LastHttpContent));
  }

  @Override
  public void close() {
    if (chunks != null) {
      chunks.close();
      chunks = null;
    }
  }
}
