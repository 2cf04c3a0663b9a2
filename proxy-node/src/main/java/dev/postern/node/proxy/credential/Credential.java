package dev.postern.node.proxy.credential;

import dev.postern.policy.HeaderName;
import dev.postern.policy.Refusal;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a rule adds to a request. */
public sealed interface Credential permits Credential.Unavailable, Credential.Headers, Callback {
  /** The rule needs a secret that we don't have, so its requests must not go out. */
  record Unavailable(Refusal refusal) implements Credential {}

  /** Headers, held in the form that they are sent in. A class, so that it doesn't print them. */
  final class Headers implements Credential {
    public static final Headers NONE = new Headers(Map.of());

    private final Map<AsciiString, AsciiString> values = new LinkedHashMap<>();

    Headers(Map<HeaderName, Secret> headers) {
      headers.forEach((name, value) ->
          values.put(AsciiString.cached(name.value()), new AsciiString(value.reveal(), false)));
    }

    /** Replaces whatever the sandbox sent under these names. */
    public void setIn(HttpHeaders headers) {
      values.forEach(headers::set);
    }

    public void removeFrom(HttpHeaders trailers) {
      values.keySet().forEach(trailers::remove);
    }
  }
}
