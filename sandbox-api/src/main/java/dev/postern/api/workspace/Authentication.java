package dev.postern.api.workspace;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Routes;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.ext.Provider;
import java.util.UUID;

/** Admits a request to the workspace of its key. It guards every route but the public key's. */
@Provider
public class Authentication implements ContainerRequestFilter {
  private static final String BEARER = "Bearer ";

  private final ApiKeys keys;
  private final Caller caller;

  Authentication(ApiKeys keys, Caller caller) {
    this.keys = keys;
    this.caller = caller;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (request.getUriInfo().getPath().equals(Routes.JWKS)) {
      return;
    }
    UUID workspace =
        keys.workspaceOf(keyOf(request).strip())
            .orElseThrow(() -> unauthorized("the API key is not valid"));
    caller.admitTo(workspace);
  }

  private static String keyOf(ContainerRequestContext request) {
    String key = request.getHeaderString("X-Api-Key");
    if (key != null && !key.isBlank()) {
      return key;
    }
    String authorization = request.getHeaderString("Authorization");
    if (authorization != null && authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return authorization.substring(BEARER.length());
    }
    throw unauthorized("send an API key in the X-Api-Key header");
  }

  private static ApiError unauthorized(String message) {
    return ApiError.of(401, "Unauthorized", message);
  }
}
