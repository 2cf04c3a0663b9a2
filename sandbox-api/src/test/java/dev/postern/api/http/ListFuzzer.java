package dev.postern.api.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.reflect.Reflection;
import dev.postern.api.Fuzz;
import dev.postern.api.workspace.Caller;
import jakarta.ws.rs.core.MultivaluedHashMap;
import jakarta.ws.rs.core.UriInfo;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.hibernate.Session;
import org.hibernate.query.NativeQuery;

/** A list's query, decoded | what its cursor holds. The database only takes note of the call. */
public final class ListFuzzer {
  private static final ListQuery LIST =
      new ListQuery(
          "from t",
          "labels",
          "1",
          List.of("ready"),
          Map.of(
              "created_at",
              ListQuery.Sort.ofTime("at"),
              "name",
              ListQuery.Sort.ofText("name"),
              "size",
              ListQuery.Sort.ofNumber("size")));
  private static final Pattern SQL =
      Pattern.compile(
          "\\b(select|id|at|name|size|sort_key|labels|status|created_by|from|t|and|order|by|asc|desc|as"
              + "|cast|bigint|strpos|lower|jsonb_extract_path_text|is|not|null)\\b|:p\\d+|[ (),<>=01]");
  private static final Caller CALLER =
      new Caller(new Allowance(new Budgets())) {
        @Override
        public UUID workspace() {
          return new UUID(0, 1);
        }

        @Override
        public UUID key() {
          return new UUID(0, 2);
        }
      };

  private ListFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 2);
    var parameters = new MultivaluedHashMap<String, String>();
    for (String pair :
        Splitter.on('&')
            .omitEmptyStrings()
            .split(new String(fields.get(0).getBytes(ISO_8859_1), UTF_8))) {
      String[] parts = pair.split("=", 2);
      parameters.add(parts[0], parts[parts.length - 1]);
    }
    parameters.add(
        "cursor", Base64.getUrlEncoder().encodeToString(fields.get(1).getBytes(ISO_8859_1)));
    var query = new Query(Reflection.newProxy(UriInfo.class, (_, _, _) -> parameters));
    Session database =
        Reflection.newProxy(Session.class, (_, _, arguments) -> select((String) arguments[0]));
    var _ = Fuzz.accepted(() -> LIST.run(database, CALLER, query));
  }

  private static NativeQuery<?> select(String sql) {
    assertThat(SQL.matcher(sql).replaceAll("")).as("input in the SQL").isEmpty();
    return Reflection.newProxy(
        NativeQuery.class,
        (select, method, arguments) -> {
          if (arguments == null) {
            return List.of();
          }
          switch (arguments[arguments.length - 1]) {
            case String text -> assertThat(text).doesNotContain("\0");
            case Integer count -> assertThat(count).isNotNegative();
            case Instant time ->
                assertThat(time)
                    .as("PostgreSQL's range")
                    .isBetween("-4712-01-01T00:00:00Z", "+294276-01-01T00:00:00Z");
            default -> {}
          }
          return select;
        });
  }
}
