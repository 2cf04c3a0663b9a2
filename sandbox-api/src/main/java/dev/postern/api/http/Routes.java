package dev.postern.api.http;

import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;

/** The base paths, and their other spellings. */
public class Routes {
  public static final String SANDBOXES = "/api/v2/sandboxes";
  public static final String OPERATOR = "/api/v1/operator";
  public static final String JWKS = "/.well-known/jwks.json";

  void addAliases(@Observes Router router) {
    router.route("/v2/*").handler(call -> prefix(call, "/api"));
    router.route("/workspaces/*").handler(call -> prefix(call, "/api/v1"));
  }

  private static void prefix(RoutingContext call, String prefix) {
    String query = call.request().query();
    call.reroute(prefix + call.normalizedPath() + (query == null ? "" : "?" + query));
  }
}
