package dev.postern.e2e;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;

/** A client of the REST API. */
public record Api(String endpoint, String key) {
  public static final String BOXES = "/v2/sandboxes/boxes";
  public static final String SECRETS = "/api/v1/workspaces/current/secrets";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** What the API answered. */
  public record Reply(int status, String body) {
    /** This reply, unless it is a refusal. */
    public Reply ok() {
      if (status / 100 != 2) {
        throw new AssertionError("the API refused: " + this);
      }
      return this;
    }

    public JsonObject json() {
      return new JsonObject(body);
    }
  }

  /** The target is a path under the endpoint, or a whole URL. */
  public Reply send(String method, String target, String json) {
    return send(method, target, "application/json", json);
  }

  Reply send(String method, String target, String type, String body) {
    var request =
        HttpRequest.newBuilder(URI.create(endpoint).resolve(target))
            .header("X-Api-Key", key)
            .header("Content-Type", type)
            .method(method, BodyPublishers.ofString(body))
            .timeout(Duration.ofMinutes(10))
            .build();
    var response = Unchecked.get(() -> HTTP.send(request, BodyHandlers.ofString()));
    return new Reply(response.statusCode(), response.body());
  }

  public Reply get(String target) {
    return send("GET", target, "");
  }

  public void putSecret(String name, String value) {
    send("POST", SECRETS, JsonArray.of(JsonObject.of("key", name, "value", value)).encode()).ok();
  }

  /** A ready box, from the whole body of a create request. */
  public Box create(String request) {
    return toBox(send("POST", BOXES, request).ok().json());
  }

  /** A ready box with no {@code proxy_config}. */
  public Box box() {
    return create("{}");
  }

  /** A ready box with this {@code proxy_config}. */
  public Box box(String proxyConfig) {
    return create("{\"proxy_config\": " + proxyConfig + "}");
  }

  /** A ready box whose requests to a host get this {@code Authorization}, as an opaque value. */
  public Box boxAuthorizedFor(String host, String authorization) {
    var header = JsonObject.of("name", "Authorization", "type", "opaque", "value", authorization);
    var rule =
        JsonObject.of(
            "name", "test", "match_hosts", JsonArray.of(host), "headers", JsonArray.of(header));
    return box(JsonObject.of("rules", JsonArray.of(rule)).encode());
  }

  public List<Box> boxes() {
    return get(BOXES).ok().json().getJsonArray("sandboxes").stream()
        .map(box -> toBox((JsonObject) box))
        .toList();
  }

  private Box toBox(JsonObject box) {
    return new Box(
        this, box.getString("id"), box.getString("name"), box.getString("dataplane_url"));
  }
}
