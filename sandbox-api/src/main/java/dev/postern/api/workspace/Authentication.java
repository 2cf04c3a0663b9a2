package dev.postern.api.workspace;

import dev.postern.api.ApiConfig;
import dev.postern.api.callback.JwksResource;
import dev.postern.api.http.ApiError;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.ext.Provider;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Admits a request by its key. It guards every route but the public key's. */
@Provider
@Singleton
public class Authentication implements ContainerRequestFilter {
  private static final String BEARER = "Bearer ";

  private final ApiKeys keys;
  private final Caller caller;
  private final ApiConfig config;

  Authentication(ApiKeys keys, Caller caller, ApiConfig config) {
    this.keys = keys;
    this.caller = caller;
    this.config = config;
  }

  /** Goes by the resource that was matched, so no spelling of a path can pick a weaker check. */
  @Override
  public void filter(ContainerRequestContext request) {
    switch (request.getUriInfo().getMatchedResources().getLast()) {
      case JwksResource _ -> {}
      case ForOperators _ -> requireOperator(keyOf(request::getHeaderString));
      default -> caller.admit(valid(request::getHeaderString));
    }
  }

  /** The workspace of a request with these headers. */
  public UUID workspaceOf(Function<String, @Nullable String> headers) {
    return valid(headers).workspaceId;
  }

  private ApiKey valid(Function<String, @Nullable String> headers) {
    return keys.holding(keyOf(headers)).orElseThrow(() -> unauthorized("the API key is not valid"));
  }

  private void requireOperator(String key) {
    if (config.operatorKeySha256().filter(ApiKey.digest(key)::equalsIgnoreCase).isEmpty()) {
      throw unauthorized("this route takes the operator's key");
    }
  }

  private static String keyOf(Function<String, @Nullable String> headers) {
    String key = headers.apply("X-Api-Key");
    if (key != null && !key.isBlank()) {
      return key.strip();
    }
    String authorization = headers.apply("Authorization");
    if (authorization != null && authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return authorization.substring(BEARER.length()).strip();
    }
    throw unauthorized("send an API key in the X-Api-Key header");
  }

  private static ApiError unauthorized(String message) {
    return ApiError.of(401, "Unauthorized", message);
  }
}
