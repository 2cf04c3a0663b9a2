package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.postern.node.proxy.credential.Callback;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.proto.CallbackIdentity;
import java.util.Base64;

/** The JSON that a callback is sent. */
final class CallbackBody {
  /** How much of a request's body a {@code full_request} callback is shown. */
  static final int MAX_SHOWN_BYTES = 1 << 20;

  private CallbackBody() {}

  static byte[] of(Callback callback, Destination destination) {
    return about(callback, destination).toString().getBytes(UTF_8);
  }

  static byte[] withRequest(
      Callback callback, Decision.Forward<?> forward, Inbound request, Body body) {
    Destination destination = forward.upstream().destination();
    String scheme = forward.tls() ? "https" : "http";
    ObjectNode json = about(callback, destination);
    ObjectNode shown =
        json.putObject("request")
            .put("method", request.method())
            .put("url", scheme + "://" + destination.authority(forward.tls()) + request.target())
            .put("scheme", scheme)
            .put("host", destination.host().toString())
            .put("path", request.path())
            .put("query", request.query())
            .put("body_base64", Base64.getEncoder().encodeToString(body.first(MAX_SHOWN_BYTES)))
            .put("body_truncated", !body.hasEnded() || body.size() > MAX_SHOWN_BYTES);
    ObjectNode headers = shown.putObject("headers");
    request
        .outbound(forward, Credential.Headers.NONE)
        .headers()
        .forEach(header ->
            headers.withArrayProperty(Ascii.toLowerCase(header.getKey())).add(header.getValue()));
    return json.toString().getBytes(UTF_8);
  }

  private static ObjectNode about(Callback callback, Destination destination) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("host", destination.host().toString())
            .put("port", destination.port());
    CallbackIdentity identity = callback.signer().identity();
    json.putObject("identity")
        .put("tenant_id", identity.getTenantId())
        .put("sandbox_id", identity.getSandboxId());
    return json;
  }
}
