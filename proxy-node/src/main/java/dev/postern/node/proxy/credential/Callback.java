package dev.postern.node.proxy.credential;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.policy.CallbackUrl;
import dev.postern.policy.Destination;
import dev.postern.policy.Secret;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.CallbackRule;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;

/** A service of the user's that supplies a host's headers. For one event loop. */
final class Callback implements Credential {
  private static final int MAX_CACHED = 1_024;

  /** How much of a request's body a {@code full_request} callback is shown. */
  private static final int MAX_SHOWN_BYTES = 1 << 20;

  /** A two-way stream may send no more until it gets a reply. */
  private static final Duration MAX_GATHERING = Duration.ofSeconds(5);

  private final CallbackRule rule;
  private final CallbackUrl url;
  private final Headers requestHeaders;
  private final CallbackSigner signer;
  private final LinkedHashMap<Destination, Lease> cache = new LinkedHashMap<>(4, 0.75f, true);

  Callback(CallbackRule rule, Headers requestHeaders, CallbackSigner signer) {
    this.rule = rule;
    this.requestHeaders = requestHeaders;
    this.signer = signer;
    url = CallbackUrl.parse(rule.getUrl());
  }

  @Override
  public Future<? extends Stamp> stampFor(Occasion request) {
    if (rule.getFullRequest()) {
      return Futures.then(
          request.loop(),
          request.gather(MAX_SHOWN_BYTES, MAX_GATHERING),
          body -> request.tie(call(request, showing(request, body))));
    }
    Lease lease =
        cache.computeIfAbsent(request.destination(), _ -> new Lease(InstantSource.system()));
    if (cache.size() > MAX_CACHED) {
      cache.pollFirstEntry();
    }
    Duration life = Duration.ofSeconds(rule.getTtlSeconds());
    return lease.get(
        request.loop(),
        () ->
            Futures.map(
                request.loop(),
                call(request, about(request)),
                headers -> new Lease.Grant(headers, life)));
  }

  @Override
  public List<String> rehearse(HttpRequest head, Destination destination) {
    return List.of();
  }

  @Override
  public List<Secret> secrets(Destination destination) {
    Lease lease = cache.get(destination);
    return lease == null ? List.of() : lease.secrets();
  }

  private Future<Headers> call(Occasion request, ObjectNode json) {
    byte[] body = json.toString().getBytes(UTF_8);
    Consumer<HttpHeaders> head =
        headers -> {
          requestHeaders.setIn(headers.set(CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON));
          headers.set("X-LangSmith-Signature-JWT", signer.sign(body, Instant.now()));
        };
    return request.calls().post("callback resolution failed", url, head, body, CallbackReply::read);
  }

  private ObjectNode about(Occasion request) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("host", request.destination().host().toString())
            .put("port", request.destination().port());
    CallbackIdentity identity = signer.identity();
    json.putObject("identity")
        .put("tenant_id", identity.getTenantId())
        .put("sandbox_id", identity.getSandboxId());
    return json;
  }

  private ObjectNode showing(Occasion request, Occasion.Gathered body) {
    HttpRequest head = request.head();
    String scheme = request.tls() ? "https" : "http";
    String[] target = head.uri().split("\\?", 2);
    ObjectNode json = about(request);
    ObjectNode headers =
        json.putObject("request")
            .put("method", head.method().name())
            .put(
                "url", scheme + "://" + request.destination().authority(request.tls()) + head.uri())
            .put("scheme", scheme)
            .put("host", request.destination().host().toString())
            .put("path", target[0])
            .put("query", target.length > 1 ? target[1] : "")
            .put(
                "body_base64", US_ASCII.decode(Base64.getEncoder().encode(body.bytes())).toString())
            .put("body_truncated", !body.whole())
            .putObject("headers");
    head.headers()
        .forEach(header ->
            headers.withArrayProperty(Ascii.toLowerCase(header.getKey())).add(header.getValue()));
    return json;
  }
}
