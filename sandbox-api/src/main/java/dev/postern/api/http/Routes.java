package dev.postern.api.http;

import jakarta.ws.rs.container.ContainerRequestContext;
import java.net.URI;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/**
 * The other spellings of the base paths, and the routes of the SDKs that Postern does not serve.
 */
public class Routes {
  public static final String SANDBOXES = "/api/v2/sandboxes";

  private static final Map<String, String> PREFIX_TO_ADD =
      Map.of("/v2/", "/api", "/workspaces/", "/api/v1");

  private static final Pattern UNBUILT =
      Pattern.compile(
          String.join(
                  "|",
                  "PATCH BASE/boxes/[^/]+",
                  "POST BASE/boxes/batch-delete",
                  "\\w+ BASE/boxes/[^/]+/(start|stop|snapshot|download-url|service-urls?)",
                  "\\w+ BASE/boxes/[^/]+/(egress|egress/suggestion|explain)",
                  "\\w+ BASE/(snapshots|snapshots-by-name|registries|volumes|templates|pools|usage)"
                      + "(/(?!execute$).*)?",
                  "\\w+ BASE/(?!boxes/)[^/]+/(execute/.+|upload|download|glob|grep|tunnel)")
              .replace("BASE", SANDBOXES));

  @ServerRequestFilter(preMatching = true)
  void route(ContainerRequestContext request) {
    URI uri = request.getUriInfo().getRequestUri();
    String prefix =
        PREFIX_TO_ADD.entrySet().stream()
            .filter(alias -> uri.getRawPath().startsWith(alias.getKey()))
            .map(Map.Entry::getValue)
            .findAny()
            .orElse("");
    String path = prefix + uri.getRawPath();
    if (UNBUILT.matcher(request.getMethod() + " " + path).matches()) {
      throw ApiError.of(
          501, "NotImplemented", request.getMethod() + " " + path + " is not supported yet");
    }
    if (!prefix.isEmpty()) {
      request.setRequestUri(
          uri.resolve(uri.getRawQuery() == null ? path : path + "?" + uri.getRawQuery()));
    }
  }
}
