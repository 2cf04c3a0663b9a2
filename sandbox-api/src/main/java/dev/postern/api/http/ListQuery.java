package dev.postern.api.http;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.BaseEncoding;
import dev.postern.api.workspace.Caller;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;

/**
 * Filters, sorts and pages the rows of a table, as the lists of boxes and snapshots share. The
 * table has {@code id}, {@code name}, {@code status}, {@code created_by} and {@code created_at}.
 *
 * @param source SQL's {@code from} and {@code where}, which selects by {@code :workspace}
 * @param labels SQL for a row's labels, as {@code jsonb}
 * @param bytes SQL for about how much a row adds to a reply
 * @param sorts by the value of {@code sort_by}
 */
public record ListQuery(
    String source, String labels, String bytes, List<String> statuses, Map<String, Sort> sorts) {
  private static final int MAX_PAGE_BYTES = 16 << 20;

  /** Rows of short labels or entries take this many times their length, once they are loaded. */
  private static final int ROW_GROWTH = 12;

  /** SQL that is never null, and how to read its value back from a cursor. */
  public record Sort(String sql, Function<String, Object> parse) {
    public static Sort ofText(String sql) {
      return new Sort(sql, text -> text);
    }

    public static Sort ofTime(String sql) {
      return new Sort(sql, Sort::time);
    }

    /** PostgreSQL has no room for every year that Java reads. */
    private static Instant time(String text) {
      checkArgument(text.matches("\\d{4}-.*"));
      return Instant.parse(text);
    }

    public static Sort ofNumber(String sql) {
      return new Sort("cast(" + sql + " as bigint)", Long::valueOf);
    }
  }

  /** On the last page there is no cursor, and the offset is 0. */
  public record Found(List<UUID> ids, @Nullable String nextCursor, int nextOffset) {}

  public Found run(Session session, Caller caller, Query query) {
    Page asked = Page.of(query);
    Sort sort =
        requireNonNull(sorts.get(query.choice("sort_by", sorts.keySet()).orElse("created_at")));
    String order =
        query
            .choice(query.either("sort_order", "sort_direction"), List.of("asc", "desc"))
            .orElse("desc");
    var where = new Conditions();
    filter(caller, query, where);
    query.refuseOthers();
    asked.cursor().ifPresent(cursor -> after(cursor, sort, order, where));

    var select =
        session.createNativeQuery(
            "select id, %1$s as sort_key, %5$s as size %2$s%3$s order by %1$s %4$s, id %4$s"
                .formatted(sort.sql, source, where.sql, order, bytes),
            Object[].class);
    where.values.forEach(select::setParameter);
    List<Object[]> rest =
        select
            .setParameter("workspace", caller.workspace())
            .setFirstResult(asked.offset())
            .setMaxResults(asked.size() + 1)
            .list();
    Page page = shortened(asked, rest, query);
    caller
        .allowance()
        .take(ROW_GROWTH * page.items(rest).stream().mapToLong(ListQuery::sizeOf).sum());
    Optional<String> next =
        page.last(rest)
            .map(row ->
                BaseEncoding.base64Url()
                    .omitPadding()
                    .encode((row[0] + " " + row[1]).getBytes(UTF_8)));
    return new Found(
        page.items(rest).stream().map(row -> (UUID) row[0]).toList(),
        next.orElse(null),
        next.isPresent() ? page.offset() + page.size() : 0);
  }

  /** A client that doesn't page would take a short page for the whole list, so it is told. */
  private static Page shortened(Page page, List<Object[]> rest, Query query) {
    long total = 0;
    for (int count = 0; count < page.items(rest).size(); count++) {
      total += sizeOf(rest.get(count));
      if (total > MAX_PAGE_BYTES && count > 0) {
        if (query.text(query.either("page_size", "limit")).isEmpty()) {
          throw Query.invalid("page_size", "is required, since this list is over 16 MiB");
        }
        return new Page(page.offset(), count, page.cursor());
      }
    }
    return page;
  }

  private static long sizeOf(Object[] row) {
    return ((Number) row[2]).longValue();
  }

  private void filter(Caller caller, Query query, Conditions where) {
    query
        .text("name_contains")
        .ifPresent(part -> where.add("strpos(lower(name), lower(%s)) > 0", part));
    query.choice("status", statuses).ifPresent(status -> where.add("lower(status) = %s", status));
    query
        .choice("created_by", List.of("me"))
        .ifPresent(_ -> where.add("created_by = %s", caller.key()));
    for (String label : query.texts("label")) {
      String[] parts = label.split("=", 2);
      String value = "jsonb_extract_path_text(" + labels + ", %s)";
      where.add(value + (parts.length == 1 ? " is not null" : " = %s"), (Object[]) parts);
    }
  }

  private static void after(String cursor, Sort sort, String order, Conditions where) {
    try {
      String[] last = new String(BaseEncoding.base64Url().decode(cursor), UTF_8).split(" ", 2);
      checkArgument(last.length == 2 && last[1].indexOf(0) < 0);
      String comparison =
          "(" + sort.sql + ", id) " + (order.equals("asc") ? ">" : "<") + " (%s, %s)";
      where.add(comparison, sort.parse.apply(last[1]), UUID.fromString(last[0]));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw ApiError.of(400, "InvalidRequest", "the cursor is not from this list, in this order");
    }
  }

  private static final class Conditions {
    final StringBuilder sql = new StringBuilder();
    final Map<String, Object> values = new HashMap<>();

    /** Each {@code %s} becomes a parameter. */
    void add(String condition, Object... arguments) {
      Object[] names = new Object[arguments.length];
      for (int i = 0; i < names.length; i++) {
        names[i] = ":p" + values.size();
        values.put("p" + values.size(), arguments[i]);
      }
      sql.append(" and ").append(condition.formatted(names));
    }
  }
}
