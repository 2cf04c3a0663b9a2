package dev.postern.api.http;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.UriInfo;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A request's query parameters. An empty one is absent. */
public final class Query {
  private static final int MAX_VALUES = 128;

  private final MultivaluedMap<String, String> parameters;
  private final Set<String> asked = new TreeSet<>();

  public Query(UriInfo uri) {
    parameters = uri.getQueryParameters();
  }

  public static ApiError invalid(String name, String cause) {
    return ApiError.invalid(List.of("query", name), cause);
  }

  public List<String> texts(String name) {
    asked.add(name);
    List<String> values = parameters.getOrDefault(name, List.of());
    if (values.size() > MAX_VALUES || values.stream().anyMatch(value -> value.indexOf(0) >= 0)) {
      throw invalid(name, "takes at most " + MAX_VALUES + " values, with no NUL character");
    }
    return values.stream().map(String::strip).filter(value -> !value.isEmpty()).toList();
  }

  public Optional<String> text(String name) {
    List<String> values = texts(name);
    if (values.size() > 1) {
      throw invalid(name, "may be given once");
    }
    return values.stream().findFirst();
  }

  public Optional<Integer> number(String name, int min, int max) {
    return text(name)
        .map(text -> {
          Integer number = Ints.tryParse(text);
          if (number == null || number < min || number > max) {
            throw invalid(name, "must be a whole number from " + min + " to " + max);
          }
          return number;
        });
  }

  /** One of these lower-case words. */
  public Optional<String> choice(String name, Collection<String> words) {
    Optional<String> given = text(name).map(Ascii::toLowerCase);
    if (given.isPresent() && !words.contains(given.get())) {
      throw ApiError.of(
          400,
          "InvalidRequest",
          name + " must be one of: " + String.join(", ", new TreeSet<>(words)));
    }
    return given;
  }

  /** The spelling that is used, of a parameter that has an older one. */
  public String either(String name, String olderName) {
    boolean older = text(olderName).isPresent();
    if (text(name).isPresent() && older) {
      throw ApiError.of(400, "InvalidRequest", "send " + name + " or " + olderName + ", not both");
    }
    return older ? olderName : name;
  }

  /** Call it last: a filter that was ignored would select the wrong items. */
  public void refuseOthers() {
    for (String name : parameters.keySet()) {
      if (!asked.contains(name)) {
        throw invalid(name, "is not supported; there are: " + String.join(", ", asked));
      }
    }
  }
}
