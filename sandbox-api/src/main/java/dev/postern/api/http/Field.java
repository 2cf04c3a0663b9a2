package dev.postern.api.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import dev.postern.policy.InvalidInput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A place in a request's JSON, which knows its own path and so can name itself in an error. Nothing
 * is coerced, and null is the same as absent. It may hold a secret, so it does not print.
 */
public final class Field {
  private final List<Object> loc;
  private final JsonNode node;

  Field(List<Object> loc, JsonNode node) {
    this.loc = loc;
    this.node = node;
  }

  public ApiError invalid(String cause) {
    return ApiError.invalid(loc, cause);
  }

  public boolean isPresent() {
    return !node.isMissingNode() && !node.isNull();
  }

  /** Absent, and not even null. */
  public boolean isLeftOut() {
    return node.isMissingNode();
  }

  public boolean isList() {
    return node.isArray();
  }

  /** Whether it asks for nothing: absent, false, zero, or an empty string, list or object. */
  public boolean isBlank() {
    return !isPresent()
        || (node.isContainerNode() ? node.isEmpty() : node.toString().matches("false|0|\"\""));
  }

  /** Refuses a feature that Postern lacks, unless the request leaves it unused. */
  public void refuseUnbuilt() {
    if (!isBlank()) {
      throw invalid("is not supported");
    }
  }

  public Field get(String key) {
    expect(!isPresent() || node.isObject(), "an object");
    return child(key, node.path(key));
  }

  /** The keys of this object that are not null. */
  public List<String> keys() {
    expect(!isPresent() || node.isObject(), "an object");
    return node.propertyStream().map(Map.Entry::getKey).filter(node::hasNonNull).toList();
  }

  /** Refuses any other key, so that a misspelt one can't pass for an absent one. */
  public void allowOnly(List<String> known) {
    for (String key : keys()) {
      if (!known.contains(key)) {
        throw get(key).invalid("is not a known field; there are: " + String.join(", ", known));
      }
    }
  }

  public <T> Optional<T> optional(Function<Field, T> read) {
    return isPresent() ? Optional.of(read.apply(this)) : Optional.empty();
  }

  public boolean bool() {
    expect(node.isBoolean(), "true or false");
    return node.booleanValue();
  }

  public long integer(long min, long max) {
    boolean whole = node.canConvertToExactIntegral() && node.canConvertToLong();
    expect(
        whole && node.longValue() >= min && node.longValue() <= max,
        "a whole number from " + min + " to " + max);
    return node.longValue();
  }

  public String text() {
    return storable(anyText());
  }

  /** It may hold a NUL, so it is not for storing. */
  public String anyText() {
    expect(node.isTextual(), "a string");
    return node.textValue();
  }

  public String text(int maxBytes) {
    String text = text();
    expect(text.getBytes(UTF_8).length <= maxBytes, "at most " + maxBytes + " bytes long");
    return text;
  }

  /** Reads a string with one of the policy module's parsers. */
  public <T> T parse(Function<String, T> parser) {
    try {
      return parser.apply(text());
    } catch (InvalidInput e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
  }

  /** Empty if absent. */
  public <T> List<T> list(int maxSize, Function<Field, T> read) {
    expect(!isPresent() || node.isArray(), "a list");
    expect(node.size() <= maxSize, "a list of at most " + maxSize + " entries");
    return IntStream.range(0, node.size())
        .mapToObj(i -> read.apply(child(i, node.get(i))))
        .toList();
  }

  /**
   * Empty if absent. Each key must match {@code keySyntax}, which {@code keyRule} puts in words.
   */
  public Map<String, String> textMap(
      int maxSize, String keySyntax, String keyRule, int maxValueBytes) {
    List<String> keys = keys();
    expect(keys.size() <= maxSize, "an object of at most " + maxSize + " entries");
    Map<String, String> map = new LinkedHashMap<>();
    for (String key : keys) {
      if (!storable(key).matches(keySyntax)) {
        // Not in the path: "NAME=value" is an easy thing to paste as a key.
        throw invalid("each key must be " + keyRule);
      }
      map.put(key, get(key).text(maxValueBytes));
    }
    return map;
  }

  /** PostgreSQL, a command line and UTF-8 can each hold any text but this. */
  private String storable(String text) {
    expect(
        text.indexOf(0) < 0 && UTF_8.newEncoder().canEncode(text),
        "valid Unicode with no NUL character");
    return text;
  }

  private void expect(boolean holds, String what) {
    if (!holds) {
      throw invalid(isPresent() ? "must be " + what : "is required");
    }
  }

  private Field child(Object step, JsonNode value) {
    return new Field(ImmutableList.builder().addAll(loc).add(step).build(), value);
  }
}
