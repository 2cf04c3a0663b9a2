package dev.postern.node.proxy.credential;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a callback's {@code {"headers": {...}}}: whole, or not at all. */
public final class CallbackReply {
  private static final int MAX_HEADERS = 64;
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  /**
   * A reply may well repeat an account's id or a content type, and masking those would damage it.
   */
  private static final Pattern PUBLIC_NAME =
      Pattern.compile(
          "(?!.*(key|token|secret|password|session|auth)).*(^|[-_])(id|accept|type|agent|version|beta|org|organization|project|region|tenant|account|user|name|email|language|origin|referer)");

  private CallbackReply() {}

  static Headers read(int status, byte[] body) {
    if (status / 100 != 2) {
      throw new InvalidInput("it answered " + status);
    }
    return parse(body);
  }

  /** Throws {@link InvalidInput}, which quotes no value. */
  public static Headers parse(byte[] body) {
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
    return new Headers(
        headers,
        List.copyOf(
            Maps.filterKeys(headers, name -> !PUBLIC_NAME.matcher(name.lowerCase()).matches())
                .values()));
  }
}
