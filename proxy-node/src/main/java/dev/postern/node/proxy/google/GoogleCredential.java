package dev.postern.node.proxy.google;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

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
import dev.postern.policy.Reason;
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
  private static final int MAX_BATCH_BYTES = 10 << 20;
  private static final Pattern OWN_CREDENTIAL =
      Pattern.compile(
          "(?i)[?&](key|access_token|X-Goog-Signature|X-Amz-Signature|GoogleAccessId)=");
  private static final Pattern OVERRIDE =
      Pattern.compile("(?i)method-?override|x-http-method|httpmethod");
  private static final Pattern RECODED =
      Pattern.compile("(?i)content-(transfer-)?encoding: *+(?!binary|[78]bit|identity)");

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
    String path = head.uri().split("\\?", 2)[0];
    if (!wantsToken(head) || Paths.decodeFully(path).matches("(?is)/+oauth2/.*")) {
      return Headers.NONE.stampFor(request);
    }
    Refused.ifPresent(actions.check(path, onlyReads(head)));
    if (!GoogleActions.isBatch(path) || !Heads.hasBody(head)) {
      return token(request);
    }
    return Futures.then(
        request.loop(),
        request.wholeBody(MAX_BATCH_BYTES, "the calls in a batch must be checked first"),
        body -> {
          checkBatch(head, ISO_8859_1.decode(body.bytes()).toString());
          return token(request);
        });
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

  private void checkBatch(HttpRequest head, String body) {
    if (head.headers().contains(CONTENT_ENCODING)
        || RECODED.matcher(body).find()
        || body.indexOf(0) >= 0) {
      throw new Refused(
          Reason.CREDENTIAL_ACTION, "a batch must be plain text, so that its calls can be checked");
    }
    body.lines()
        .flatMap(Pattern.compile("[ \t]+")::splitAsStream)
        .filter(word -> word.contains("/") && word.length() <= Heads.MAX_BYTES)
        .map(word -> word.replaceFirst("^https?://[^/]*|\\?.*", ""))
        .forEach(path -> Refused.ifPresent(actions.check(path, false)));
  }
}
