package dev.postern.api.workspace;

import dev.postern.api.ApiConfig;
import dev.postern.api.callback.JwksResource;
import dev.postern.api.http.ApiError;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.UUID;
import java.util.function.Function;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;
import org.jspecify.annotations.Nullable;

/** Admits a request by its key. It guards every route but the public key's. */
@Singleton
public class Authentication {
  private static final String BEARER = "Bearer ";

  private final ApiKeys keys;
  private final Caller caller;
  private final Instance<ApiConfig> config;

  Authentication(ApiKeys keys, Caller caller, Instance<ApiConfig> config) {
    this.keys = keys;
    this.caller = caller;
    this.config = config;
  }

  /** Goes by the resource that was matched, so no spelling of a path can pick a weaker check. */
  @ServerRequestFilter
  void filter(ContainerRequestContext request, SimpleResourceInfo matched) {
    if (ForOperators.class.isAssignableFrom(matched.getResourceClass())) {
      requireOperator(keyOf(request::getHeaderString));
    } else if (matched.getResourceClass() != JwksResource.class) {
      caller.admit(valid(request::getHeaderString));
    }
  }

  /** The workspace of a request with these headers. */
  public UUID workspaceOf(Function<String, @Nullable String> headers) {
    return valid(headers).workspaceId;
  }

  /** For a call that lasts. It carries on while the database is down. */
  public boolean isRevoked(Function<String, @Nullable String> headers) {
    try {
      return keys.holding(keyOf(headers)).isEmpty();
    } catch (RuntimeException _) {
      return false;
    }
  }

  private ApiKey valid(Function<String, @Nullable String> headers) {
    return keys.holding(keyOf(headers)).orElseThrow(() -> unauthorized("the API key is not valid"));
  }

  private void requireOperator(String key) {
    if (config.get().operatorKeySha256().filter(ApiKey.digest(key)::equalsIgnoreCase).isEmpty()) {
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
