package dev.postern.node.proxy.google;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import com.google.common.base.CharMatcher;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Headers;
import dev.postern.node.proxy.credential.Lease;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.http.Heads;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.GoogleActions;
import dev.postern.policy.Paths;
import dev.postern.policy.Secret;
import dev.postern.policy.ServiceAccount;
import dev.postern.proto.GoogleRule;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import java.time.InstantSource;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A {@code gcp} rule: gives the account's token to each request that has the placeholder or
 * nothing.
 */
public final class GoogleCredential implements Credential {
  private static final String BUCKET_HOSTS = ".storage.googleapis.com";
  private static final Pattern OAUTH = Pattern.compile("(?i)/++oauth2/");
  private static final Pattern OWN_CREDENTIAL =
      Pattern.compile(
          "(?i)[?&](key|access_token|X-Goog-Signature|X-Amz-Signature|GoogleAccessId)=");
  private static final Pattern OVERRIDE =
      Pattern.compile("(?i)method-?override|x-http-method|httpmethod");

  private final ServiceAccount account;
  private final List<String> scopes;
  private final GoogleActions actions;
  private final Lease token = new Lease(InstantSource.system());

  public GoogleCredential(GoogleRule rule, ServiceAccount account) {
    this.account = account;
    scopes = List.copyOf(rule.getScopesList());
    actions = new GoogleActions(rule.getAllowedActionsList());
  }

  public Metadata metadata() {
    return new Metadata(account.email(), account.project(), scopes);
  }

  @Override
  public List<Secret> secrets(Destination destination) {
    return token.secrets();
  }

  @Override
  public Future<? extends Stamp> stampFor(Occasion request) {
    HttpRequest head = request.head();
    if (rehearse(head, request.destination()).isEmpty()) {
      return Headers.NONE.stampFor(request);
    }
    String path = apiPath(head, request.destination());
    boolean form =
        CharMatcher.anyOf("/.").matchesAllOf(Paths.decodeFully(path))
            && !head.headers().get(CONTENT_TYPE, "").startsWith("multipart/");
    if (!Heads.hasBody(head) || !(form || GoogleActions.isBatch(path))) {
      return token(request);
    }
    return Futures.then(
        request.loop(),
        request.wholeBody(Batch.MAX_BYTES, "the calls in this body must be checked first"),
        body -> {
          Batch.check(head, body.bytes(), form, actions);
          return token(request);
        });
  }

  @Override
  public List<String> rehearse(HttpRequest head, Destination destination) {
    String path = apiPath(head, destination);
    if (!wantsToken(head) || OAUTH.matcher(Paths.decodeFully(path)).lookingAt()) {
      return List.of();
    }
    Refused.ifPresent(
        actions.check(path, onlyReads(head)).or(() -> actions.checkParameters(head.uri())));
    return List.of("Authorization");
  }

  /** On a bucket's own host, any path is an object's name. */
  private static String apiPath(HttpRequest head, Destination destination) {
    String path = head.uri().split("\\?", 2)[0];
    return destination.host().toString().endsWith(BUCKET_HOSTS) && path.length() > 1
        ? "/object"
        : path;
  }

  private Future<Stamp> token(Occasion request) {
    return token.get(request.loop(), () -> TokenGrant.ask(request.calls(), account, scopes));
  }

  private static boolean wantsToken(HttpRequest head) {
    String authorization = head.headers().get(HttpHeaderNames.AUTHORIZATION);
    return authorization == null
        ? !head.headers().contains("x-goog-api-key") && !OWN_CREDENTIAL.matcher(head.uri()).find()
        : authorization.equalsIgnoreCase("Bearer " + Metadata.TOKEN);
  }

  private static boolean onlyReads(HttpRequest head) {
    return head.method().equals(HttpMethod.GET)
        && !OVERRIDE.matcher(Paths.decodeFully(head.uri()) + head.headers().names()).find();
  }
}
