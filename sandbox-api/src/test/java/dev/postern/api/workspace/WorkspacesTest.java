package dev.postern.api.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.not;

import dev.postern.api.ApiTest;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class WorkspacesTest extends ApiTest {
  private static final String WORKSPACES = "/api/v1/operator/workspaces";

  private final String name = "w" + System.nanoTime();
  private final String keys = WORKSPACES + "/" + name + "/keys";

  @BeforeEach
  void createWorkspace() {
    operator()
        .body(Map.of("name", " " + name.toUpperCase(Locale.ROOT)))
        .post(WORKSPACES)
        .then()
        .statusCode(201)
        .body("name", equalTo(name));
  }

  @Test
  void aKeyIsShownOnceAndWorksUntilItIsRevoked() {
    var issued =
        operator()
            .body(Map.of("name", "ci", "scope", "all"))
            .post(keys)
            .then()
            .statusCode(201)
            .extract();
    key = issued.path("key");

    store("KEY", "value").statusCode(200);
    create(WITH_SECRETS).statusCode(201).body("created_by", equalTo(issued.path("id")));
    operator().get(keys).then().body("name", contains("ci")).body(not(containsString(key)));
    assertThat(sql("select string_agg(api_key::text, '') from api_key")).doesNotContain(key);

    String one = issued.path("id");
    operator().delete(WORKSPACES + "/default/keys/" + one).then().statusCode(404);
    operator().delete(keys + "/" + one).then().statusCode(204);
    assertError(api().get(BOXES).then(), 401, "not valid");
  }

  @Test
  void aKeyForBoxesUsesSecretsThatItCannotListOrWrite() {
    key = issue("all");
    store("KEY", "value");
    created("");
    key = issue("Boxes");

    String id = created(WITH_SECRETS);
    api().get(BOXES + "?created_by=me").then().body("items.id", contains(id));
    assertThat(
            List.of(
                api().get(SECRETS),
                api().body("[{\"key\": \"KEY\", \"value\": null}]").post(SECRETS),
                api().body("{\"value\": \"other\"}").put(SECRETS + "/KEY"),
                api().delete(SECRETS + "/KEY")))
        .allSatisfy(
            reply -> reply.then().statusCode(403).body("detail", containsString("boxes alone")));
    assertThat(node.secret(id, "KEY")).isEqualTo("value");
  }

  @Test
  void neitherKindOfKeyOpensTheOthersRoutes() {
    assertError(api().get(WORKSPACES).then(), 401, "operator's key");
    assertError(api().body("{\"scope\": \"all\"}").post(keys).then(), 401, "operator's key");
    assertError(operator().get(BOXES).then(), 401, "not valid");
  }

  @Test
  void badInputIsNamed() {
    assertError(operator().body(Map.of("name", name)).post(WORKSPACES).then(), 409, "is taken");
    assertInvalid(
        operator().body(Map.of("name", "a/b")).post(WORKSPACES).then(), "1 to 32", "body", "name");
    assertInvalid(operator().body("{}").post(keys).then(), "is required", "body", "scope");
    assertInvalid(
        operator().body(Map.of("scope", "admin")).post(keys).then(), "\"boxes\"", "body", "scope");
    assertError(operator().get(WORKSPACES + "/absent/keys").then(), 404, "no workspace");
    operator().get(WORKSPACES).then().body("name", hasItems("default", name));
  }

  private String issue(String scope) {
    return operator().body(Map.of("scope", scope)).post(keys).path("key");
  }
}
