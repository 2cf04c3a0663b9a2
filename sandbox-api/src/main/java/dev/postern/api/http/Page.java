package dev.postern.api.http;

import java.util.List;
import java.util.Optional;

/**
 * The part of a list that a query asks for.
 *
 * @param cursor marks the last item of the page before, so deleting items meanwhile skips none
 */
public record Page(int offset, int size, Optional<String> cursor) {
  /** Also the default, since the SDKs read one page and take it for the whole list. */
  private static final int MAX_SIZE = 1_000;

  public static Page of(Query query) {
    query.either("cursor", "offset");
    return new Page(
        query.number("offset", 0, Integer.MAX_VALUE - MAX_SIZE).orElse(0),
        query.number(query.either("page_size", "limit"), 1, MAX_SIZE).orElse(MAX_SIZE),
        query.text("cursor"));
  }

  /** This page's items, given everything from its start on, or at least one more than fits. */
  public <T> List<T> items(List<T> rest) {
    return rest.subList(0, Math.min(size, rest.size()));
  }

  /** Its last item, if another page follows. */
  public <T> Optional<T> last(List<T> rest) {
    return rest.size() > size ? Optional.of(rest.get(size - 1)) : Optional.empty();
  }
}
