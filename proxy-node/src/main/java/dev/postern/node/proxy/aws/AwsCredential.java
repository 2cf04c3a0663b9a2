package dev.postern.node.proxy.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Headers;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.http.Heads;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.AwsActions;
import dev.postern.policy.AwsEndpoint;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.Paths;
import dev.postern.policy.Reason;
import dev.postern.policy.Secret;
import dev.postern.proto.AwsRule;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An {@code aws} rule: signs again each request that was signed with the placeholder. */
public final class AwsCredential implements Credential {
  public static final String DEFAULT_REGION = "us-east-1";

  /** Under the sandbox's budget for bodies, which has to hold it. */
  private static final int MAX_HASHED_BYTES = 60 << 20;

  private static final Pattern OBJECT_LAMBDA =
      Pattern.compile("([^/]*|s3[.-][^/]*+/++[^/?]*)--ol-s3([./?]|$)");
  private static final ByteBuffer NO_BODY = ByteBuffer.allocate(0);
  private static final Pattern STREAMED =
      Pattern.compile(
          "\\p{XDigit}{64}|UNSIGNED-PAYLOAD|STREAMING-UNSIGNED-PAYLOAD-TRAILER|"
              + Signing.SIGNED_CHUNKS
              + "(-TRAILER)?");

  private final SigV4 signer;
  private final Optional<Secret> sessionToken;
  private final AwsActions actions;
  private final String region;
  private final List<Secret> secrets;
  private @Nullable Host lastHost;
  private Optional<AwsEndpoint> lastEndpoint = Optional.empty();

  public AwsCredential(
      AwsRule rule, Secret keyId, Secret secretKey, Optional<Secret> sessionToken) {
    signer = new SigV4(new String(keyId.reveal(), UTF_8), secretKey);
    this.sessionToken = sessionToken;
    actions = new AwsActions(rule.getAllowedActionsList());
    region = rule.getRegion().isEmpty() ? DEFAULT_REGION : rule.getRegion();
    secrets =
        Stream.concat(Stream.of(keyId, secretKey), sessionToken.stream())
            .flatMap(secret -> Stream.of(secret, hexDump(secret)))
            .toList();
  }

  /** As S3 shows what it expected to be signed. */
  private static Secret hexDump(Secret secret) {
    return Secret.of(HexFormat.ofDelimiter(" ").formatHex(secret.reveal()));
  }

  /** What makes the SDKs and the CLI sign, and look no further for credentials. */
  public static Map<String, String> placeholders() {
    return Map.of(
        "AWS_ACCESS_KEY_ID",
        Claim.KEY_ID,
        "AWS_SECRET_ACCESS_KEY",
        "postern-placeholder",
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  @Override
  public List<Secret> secrets(Destination destination) {
    return secrets;
  }

  @Override
  public Future<? extends Stamp> stampFor(Occasion request) {
    HttpRequest head = request.head();
    Optional<AwsEndpoint> endpoint = endpointOf(request.destination().host());
    Claim claim =
        Claim.of(head, () -> endpoint.flatMap(AwsEndpoint::region).orElse(region), Instant.now())
            .orElse(null);
    if (claim == null) {
      return Headers.NONE.stampFor(request);
    }
    if (claim.scope().isS3()) {
      refuseObjectLambda(request.destination().host(), claim.target());
    }
    List<String> guarded = guardedServices(endpoint, claim);
    boolean checksBody = guarded.stream().anyMatch(AwsActions::readsBody);
    Optional<String> declared = declaredHash(head, claim);
    Function<ByteBuffer, Stamp> sign =
        body -> {
          for (String service : guarded) {
            Refused.ifPresent(
                actions.check(service, CallReader.read(service, head, claim.target(), body)));
          }
          // What is signed must be what was checked.
          String hash =
              declared
                  .filter(_ -> !checksBody)
                  .orElseGet(() -> body.hasRemaining() ? signer.hash(body) : SigV4.EMPTY_HASH);
          if (declared.isPresent() && !declared.get().equals(hash)) {
            throw new Refused(
                Reason.BAD_REQUEST, Signing.CONTENT_HASH + " is not the hash of the body");
          }
          return new Signing(signer, sessionToken, claim, hash, request.budget());
        };
    boolean needsBody = declared.isEmpty() || checksBody;
    if (!needsBody || !Heads.hasBody(head)) {
      return request.loop().newSucceededFuture(sign.apply(NO_BODY));
    }
    return Futures.map(
        request.loop(),
        request.wholeBody(MAX_HASHED_BYTES, "this body must be read before it can be signed"),
        body -> sign.apply(body.bytes()));
  }

  /** As if it were signed with the placeholder, for the service that its host names. */
  @Override
  public List<String> rehearse(HttpRequest head, Destination destination) {
    refuseObjectLambda(destination.host(), head.uri());
    AwsEndpoint.of(destination.host())
        .flatMap(endpoint -> AwsActions.guarded(endpoint.service()))
        .filter(service -> head.method().equals(HttpMethod.GET) || !AwsActions.readsBody(service))
        .ifPresent(service ->
            Refused.ifPresent(
                actions.check(service, CallReader.read(service, head, head.uri(), NO_BODY))));
    return sessionToken.isEmpty()
        ? List.of("Authorization")
        : List.of("Authorization", "X-Amz-Security-Token");
  }

  private static void refuseObjectLambda(Host host, String target) {
    if (OBJECT_LAMBDA.matcher(host + Paths.decodeFully(target)).lookingAt()) {
      throw new Refused(
          Reason.CREDENTIAL_ACTION,
          "an Object Lambda alias runs its owner's code: call the access point's own host, and name that in also_sign_hosts");
    }
  }

  /** The scope is the sandbox's word, so the host counts too. */
  private static List<String> guardedServices(Optional<AwsEndpoint> endpoint, Claim claim) {
    Optional<String> claimed = AwsActions.guarded(claim.scope().service());
    if (endpoint.isEmpty() && claimed.isPresent()) {
      throw new Refused(
          Reason.CREDENTIAL_ACTION,
          "a host in also_sign_hosts gets no signature for "
              + claimed.get()
              + ", since its owner could use it");
    }
    if (endpoint.isEmpty() && claim.scope().isS3()) {
      return List.of("s3-control");
    } // which signs as s3
    return Stream.concat(
            claimed.stream(),
            endpoint.flatMap(known -> AwsActions.guarded(known.service())).stream())
        .distinct()
        .toList();
  }

  private static Optional<String> declaredHash(HttpRequest head, Claim claim) {
    String declared = head.headers().get(Signing.CONTENT_HASH);
    if (declared == null) {
      return Optional.of("UNSIGNED-PAYLOAD").filter(_ -> claim.presigned() && claim.scope().isS3());
    }
    if (declared.equals("STREAMING-AWS4-HMAC-SHA256-EVENTS")) {
      throw new Refused(
          Reason.NOT_IMPLEMENTED,
          "signed event streams, as in two-way Bedrock or Transcribe calls, are not supported");
    }
    if (!STREAMED.matcher(declared).matches()) {
      throw new Refused(
          Reason.BAD_REQUEST,
          Signing.CONTENT_HASH + " is neither a hash nor a known way to send a body");
    }
    return Optional.of(declared);
  }

  private Optional<AwsEndpoint> endpointOf(Host host) {
    if (!host.equals(lastHost)) {
      lastHost = host;
      lastEndpoint = AwsEndpoint.of(host);
    }
    return lastEndpoint;
  }
}
