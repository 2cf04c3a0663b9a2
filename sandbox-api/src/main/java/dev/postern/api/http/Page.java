package dev.postern.api.http;

import com.google.common.primitives.Ints;
import jakarta.ws.rs.core.MultivaluedMap;
import java.util.List;
import java.util.Optional;

/** The part of a list that a query asks for. A cursor is an offset, which clients don't rely on. */
public record Page(int offset, int size) {
  /** Also the default, since the SDKs read one page and take it for the whole list. */
  private static final int MAX_SIZE = 1_000;

  private static final List<String> PARAMETERS = List.of("page_size", "limit", "cursor", "offset");

  /** Refuses any other parameter: a filter that was ignored would select the wrong items. */
  public static Page of(MultivaluedMap<String, String> query, String... alsoKnown) {
    for (String name : query.keySet()) {
      if (!PARAMETERS.contains(name) && !List.of(alsoKnown).contains(name)) {
        throw ApiError.invalid(List.of("query", name), "is not supported yet");
      }
    }
    return new Page(
        number(query, "cursor", "offset", 0, Integer.MAX_VALUE - MAX_SIZE).orElse(0),
        number(query, "page_size", "limit", 1, MAX_SIZE).orElse(MAX_SIZE));
  }

  /** This page's items, given everything from its offset on, or at least one more than fits. */
  public <T> List<T> items(List<T> rest) {
    return rest.subList(0, Math.min(size, rest.size()));
  }

  /** The next page's offset, if there is one. */
  public Optional<Integer> next(List<?> rest) {
    return rest.size() > size ? Optional.of(offset + size) : Optional.empty();
  }

  private static Optional<Integer> number(
      MultivaluedMap<String, String> query, String name, String olderName, int min, int max) {
    if (query.containsKey(name) && query.containsKey(olderName)) {
      throw ApiError.of(400, "InvalidRequest", "send " + name + " or " + olderName + ", not both");
    }
    String given = query.containsKey(name) ? name : olderName;
    String text = query.getFirst(given);
    if (text == null || text.isBlank()) {
      return Optional.empty();
    }
    Integer number = Ints.tryParse(text.strip());
    if (number == null || number < min || number > max) {
      throw ApiError.invalid(
          List.of("query", given), "must be a whole number from " + min + " to " + max);
    }
    return Optional.of(number);
  }
}
