package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Goes through the served OpenAPI description, so that no route can be forgotten. */
class EveryRouteTest extends EndToEnd {
  private static final String SANDBOXES = "/api/v2/sandboxes";
  private static final String WORKSPACES = "/api/v1/operator/workspaces";

  private record Route(String method, String path, JsonObject description) {
    String example() {
      Object example =
          JsonPointer.from("/requestBody/content/application~1json/example").queryJson(description);
      return example == null ? "" : Json.encode(example);
    }

    Api.Reply call(Api as, String name) {
      String target = path.replace("{version}", "v2").replaceAll("\\{\\w+}", name);
      return as.send(
          method,
          target
              + (description.encode().contains("\"name\":\"path\",\"in\"")
                  ? "?path=/etc/hostname"
                  : ""),
          example());
    }
  }

  private final Api operator = stack.operator();
  private final Api nobody = new Api(api.endpoint(), "");
  private final JsonObject description = nobody.get("/openapi?format=json").ok().json();
  private final List<Route> routes = new ArrayList<>();

  @BeforeEach
  void readRoutes() {
    for (var path : description.getJsonObject("paths")) {
      for (var operation : (JsonObject) path.getValue()) {
        if (operation.getValue() instanceof JsonObject details) {
          routes.add(
              new Route(operation.getKey().toUpperCase(Locale.ROOT), path.getKey(), details));
        }
      }
    }
    assertThat(routes).hasSizeGreaterThan(30);
  }

  @Test
  void theDescriptionAndItsPageAreServedAndEveryRouteButThePublicKeyNeedsAKey() {
    assertThat(nobody.get("/docs/").ok().body()).contains("swagger-ui", "/openapi");
    assertThat(
            description
                .getJsonObject("components")
                .getJsonObject("schemas")
                .getJsonObject("Box")
                .encode())
        .contains("dataplane_url");
    assertThat(routes)
        .allSatisfy(route -> {
          assertThat(route.description.getString("summary")).isNotBlank();
          assertThat(route.call(nobody, "x").status())
              .as(route.path)
              .isEqualTo(route.path.endsWith("jwks.json") ? 200 : 401);
        });
  }

  @Test
  void everyExampleIsAccepted() {
    Api own = newWorkspace();
    own.putSecret("OPENAI_API_KEY", "value");
    furnish(own, "it");
    operator.send("POST", WORKSPACES, "{\"name\": \"it\"}");

    assertThat(routes)
        .filteredOn(route -> !route.example().isEmpty())
        .hasSizeGreaterThan(10)
        .allSatisfy(
            route -> route.call(route.path.startsWith(WORKSPACES) ? operator : own, "it").ok());
    own.boxes().forEach(Box::delete);
  }

  @Test
  void toAnotherWorkspaceNothingOfOnesExists() {
    Api owner = newWorkspace();
    Api stranger = newWorkspace();
    List<String> names = furnish(owner, "mine");
    Supplier<List<String>> listings =
        () ->
            Stream.of(Api.BOXES, SANDBOXES + "/snapshots", SANDBOXES + "/registries", Api.SECRETS)
                .map(list -> owner.get(list).body())
                .toList();
    List<String> before = listings.get();

    for (Route route : routes) {
      if (route.path.matches(".*\\{(name|reference)}.*")) {
        for (String name : names) {
          String absent = name.equals("mine") ? "none" : UUID.randomUUID().toString();
          Api.Reply seen = route.call(stranger, name);
          assertThat(seen.toString().replace(name, absent))
              .as("%s %s", route.method, route.path)
              .isEqualTo(route.call(stranger, absent).toString());
        }
      } else if (route.method.equals("GET")) {
        assertThat(route.call(stranger, "mine").body()).as(route.path).doesNotContain(names);
      }
    }
    for (String name : names) {
      assertThat(
              stranger
                  .send("POST", Api.BOXES + "/batch-delete", "{\"names\": [\"" + name + "\"]}")
                  .json()
                  .getJsonArray("deleted"))
          .isEmpty();
      assertThat(stranger.send("POST", Api.BOXES, "{\"snapshot\": \"" + name + "\"}").status())
          .isEqualTo(400);
      assertThatThrownBy(() ->
              CommandSocket.execute(
                  new Box(stranger, name, name, api.endpoint() + SANDBOXES + "/" + name), "true"))
          .hasMessageContaining("WebSocketHandshakeException");
    }

    assertThat(listings.get()).isEqualTo(before);
    assertThat(furnish(stranger, "mine")).as("the names are free").hasSize(names.size());
    Stream.of(owner, stranger).flatMap(each -> each.boxes().stream()).forEach(Box::delete);
  }

  /** Makes one of each thing with this name, and returns that and their ids. */
  private static List<String> furnish(Api workspace, String name) {
    String named = "{\"name\": \"" + name + "\"";
    workspace.putSecret(name, "value");
    Box box = workspace.create(named + "}");
    String snapshot =
        workspace.send("POST", box.path() + "/snapshot", named + "}").ok().json().getString("id");
    await()
        .until(() ->
            workspace
                .get(SANDBOXES + "/snapshots/" + name)
                .json()
                .getString("status")
                .equals("ready"));
    String login = ", \"url\": \"registry.test\", \"username\": \"u\", \"password\": \"p\"}";
    return List.of(
        name,
        box.id(),
        snapshot,
        workspace
            .send("POST", SANDBOXES + "/registries", named + login)
            .ok()
            .json()
            .getString("id"));
  }

  private Api newWorkspace() {
    String id =
        operator
            .send("POST", WORKSPACES, "{\"name\": \"w" + System.nanoTime() + "\"}")
            .ok()
            .json()
            .getString("id");
    return new Api(
        api.endpoint(),
        operator
            .send("POST", WORKSPACES + "/" + id + "/keys", "{\"scope\": \"all\"}")
            .ok()
            .json()
            .getString("key"));
  }
}
