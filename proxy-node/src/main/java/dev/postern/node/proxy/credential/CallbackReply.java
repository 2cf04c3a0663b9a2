package dev.postern.node.proxy.credential;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Reads a callback's {@code {"headers": {...}}}: whole, or not at all. */
public final class CallbackReply {
  private static final int MAX_HEADERS = 64;
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private CallbackReply() {}

  /** Throws {@link InvalidInput}, which quotes no value. */
  public static Credential.Headers parse(byte[] body) {
    JsonNode fields;
    try {
      fields = JSON.readTree(body).path("headers");
    } catch (IOException e) {
      throw new InvalidInput("its reply is not JSON");
    }
    if (!fields.isObject() || fields.size() > MAX_HEADERS) {
      throw new InvalidInput(
          "its reply needs \"headers\", an object of at most " + MAX_HEADERS + " strings");
    }
    Map<HeaderName, Secret> headers = new LinkedHashMap<>();
    Set<String> seen = new HashSet<>();
    for (var field : fields.properties()) {
      HeaderName name = HeaderName.parse(field.getKey());
      if (!field.getValue().isTextual() || !seen.add(name.lowerCase())) {
        throw new InvalidInput("its reply must give each header once, as a string");
      }
      headers.put(name, Secret.of(HeaderValue.parse(field.getValue().textValue()).text()));
    }
    return new Credential.Headers(headers);
  }
}
