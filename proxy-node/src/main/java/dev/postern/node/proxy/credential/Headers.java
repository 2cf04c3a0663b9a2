package dev.postern.node.proxy.credential;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.policy.Destination;
import dev.postern.policy.HeaderName;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Headers, held in the form that they are sent in. They replace any that the sandbox sent. */
public final class Headers implements Credential, Stamp {
  public static final Headers NONE = new Headers(Map.of(), List.of());

  private final Map<AsciiString, AsciiString> values = new LinkedHashMap<>();
  private final List<Secret> secrets;

  /** {@code hidden} are the values, or parts of values, that are secret. */
  public Headers(Map<HeaderName, Secret> headers, List<Secret> hidden) {
    headers.forEach((name, value) ->
        values.put(AsciiString.cached(name.value()), new AsciiString(value.reveal(), false)));
    secrets =
        hidden.stream()
            .flatMap(value -> BareSecrets.in(new String(value.reveal(), UTF_8)))
            .distinct()
            .map(Secret::of)
            .toList();
  }

  public void setIn(HttpHeaders headers) {
    values.forEach(headers::set);
  }

  public List<String> names() {
    return values.keySet().stream().map(AsciiString::toString).toList();
  }

  public boolean setsAuthorization() {
    return values.keySet().stream()
        .anyMatch(HttpHeaderNames.AUTHORIZATION::contentEqualsIgnoreCase);
  }

  @Override
  public Future<Headers> stampFor(Occasion request) {
    return request.loop().newSucceededFuture(this);
  }

  @Override
  public List<String> rehearse(HttpRequest head, Destination destination) {
    return names();
  }

  @Override
  public void applyTo(HttpRequest head) {
    setIn(head.headers());
  }

  @Override
  public HttpContent pass(HttpContent chunk) {
    if (chunk instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
      values.keySet().forEach(last.trailingHeaders()::remove);
    }
    return chunk;
  }

  @Override
  public List<Secret> secrets() {
    return secrets;
  }

  @Override
  public List<Secret> secrets(Destination destination) {
    return secrets;
  }
}
