package dev.postern.api.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;

import com.google.common.base.Splitter;
import dev.postern.api.ApiTest;
import io.quarkus.test.junit.QuarkusTest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class ListingTest extends ApiTest {
  @BeforeEach
  void createBoxes() {
    created("\"name\": \"b_1\", \"labels\": {\"team\": \"a=b\"}, \"idle_ttl_seconds\": 1200");
    created(
        "\"name\": \"Ab\", \"labels\": {\"team\": \"c\", \"it's\": \"\"}, \"idle_ttl_seconds\": 60");
    created("\"name\": \"cc\"");
    api().post(BOXES + "/Ab/stop").then().statusCode(204);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          limit=2&offset=1                          | Ab b_1
          name_contains=B                           | Ab b_1
          name_contains=_                           | b_1
          status=Stopped                            | Ab
          label=team                                | Ab b_1
          label=team=a=b                            | b_1
          label=team&label=it's                     | Ab
          created_by=me&sort_direction=asc          | b_1 Ab cc
          sort_by=idle_ttl_seconds                  | b_1 cc Ab
          """)
  void filtersAndOrders(String query, String names) {
    var request = api();
    Splitter.on('&')
        .split(query)
        .forEach(pair -> request.queryParam(pair.split("=", 2)[0], pair.split("=", 2)[1]));

    request.get(BOXES).then().statusCode(200).body("items.name", contains(names.split(" ")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"created_at", "name", "status", "stopped_at", "delete_after_stop_seconds"})
  void aCursorSkipsNothingWhileItsPagesAreDeleted(String sort) {
    List<String> all = api().get(BOXES + "?sort_by=" + sort).path("items.id");
    var paged = new ArrayList<String>();
    for (String cursor = ""; cursor != null; ) {
      var page = api().get(BOXES + "?page_size=1&sort_by=" + sort + "&cursor=" + cursor);
      paged.add(page.path("items[0].id"));
      api().delete(BOXES + "/" + paged.getLast());
      cursor = page.path("next_cursor");
    }
    assertThat(paged).hasSize(3).isEqualTo(all);
  }

  @Test
  void aQueryThatCannotBeObeyedIsRefused() {
    assertInvalid(api().get(BOXES + "?limit=0").then(), "from 1 to 1000", "query", "limit");
    assertInvalid(
        api().get(BOXES + "?tag_value_id=a").then(), "not supported", "query", "tag_value_id");
    assertError(api().get(BOXES + "?limit=1&page_size=1").then(), 400, "not both");
    assertError(api().get(BOXES + "?sort_by=size").then(), 400, "created_at");
    assertError(api().get(BOXES + "?cursor=AAAA").then(), 400, "cursor");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+999999999", "+300000", "-9999"})
  void aCursorWithAYearThatNoRowHasIsRefused(String year) {
    byte[] cursor = ("0-0-0-0-1 " + year + "-01-01T00:00:00Z").getBytes(UTF_8);
    String encoded = Base64.getUrlEncoder().withoutPadding().encodeToString(cursor);

    assertError(api().get(BOXES + "?cursor=" + encoded).then(), 400, "cursor");
  }

  @Test
  void withNoPagingAListHasAThousand() {
    sql(
        """
        insert into sandbox select (jsonb_populate_record(sandbox, jsonb_build_object('id', gen_random_uuid(), 'name', 'copy' || n))).*
        from sandbox, generate_series(1, 1000) n where name = 'cc'
        """);

    api()
        .get(BOXES)
        .then()
        .body(
            "sandboxes.size()",
            equalTo(1000),
            "next_cursor",
            notNullValue(),
            "offset",
            equalTo(1000));
  }

  @Test
  void aPageOfHugeBoxesEndsEarlyAndOnlyAClientThatPagesGetsIt() {
    sql("update sandbox set rule_env_vars = jsonb_build_object('A', repeat('x', 7000000))");

    assertInvalid(api().get(BOXES).then(), "over 16 MiB", "query", "page_size");
    api()
        .get(BOXES + "?limit=50")
        .then()
        .body("items.name", contains("cc", "Ab"), "offset", equalTo(2));
  }
}
