package dev.postern.api.http;

import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Routes of the SDKs that Postern does not serve. A 404 there would read as a missing sandbox. */
class UnbuiltRoutes {
  private static final Pattern UNBUILT =
      Pattern.compile(
          String.join(
                  "|",
                  "\\w+ BASE/boxes/[^/]+/(download-url|service-urls?)",
                  "\\w+ BASE/(volumes|templates|pools|usage)(/(?!execute$).*)?",
                  "\\w+ BASE/(?!boxes/)[^/]+/(execute/stream/.+|tunnel)")
              .replace("BASE", Routes.SANDBOXES));

  @ServerRequestFilter(preMatching = true)
  void refuse(ContainerRequestContext request) {
    String call = request.getMethod() + " " + request.getUriInfo().getPath();
    if (UNBUILT.matcher(call).matches()) {
      throw ApiError.of(501, "NotImplemented", call + " is not supported");
    }
  }
}
