package dev.postern.api.http;

import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.Json;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;

/**
 * An answer other than success, in the shapes that the SDKs read.
 *
 * <p>SDKs repeat a call that gets 429, 502, 503 or 504. Use those only when that is safe.
 */
public final class ApiError extends RuntimeException {
  private final int status;
  private final transient Object detail;

  private ApiError(int status, String message, Object detail) {
    super(message, null, false, false);
    this.status = status;
    this.detail = detail;
  }

  public static ApiError of(int status, String type, String message) {
    return new ApiError(status, message, Map.of("error", type, "message", message));
  }

  /** Its detail is plain text, which is what clients of the secrets calls read. */
  public static ApiError forbidden(String message) {
    return new ApiError(403, message, message);
  }

  /** Part of the service is out of reach, and the call is safe to repeat. */
  public static ApiError unavailable(String message) {
    return of(503, "ServiceUnavailable", message);
  }

  /** Bad input at {@code loc}, such as {@code ["body", "name"]}. It never quotes a secret. */
  public static ApiError invalid(List<?> loc, String cause) {
    // SDKs show only the message, so it names the field too.
    StringBuilder field = new StringBuilder();
    for (Object step : loc.subList(loc.size() > 1 ? 1 : 0, loc.size())) {
      field.append(
          step instanceof Integer ? "[" + step + "]" : (field.isEmpty() ? "" : ".") + step);
    }
    String message = field + ": " + cause;
    return new ApiError(
        422, message, List.of(Map.of("loc", loc, "msg", message, "type", "value_error")));
  }

  Response toResponse() {
    return Response.status(status)
        .type(MediaType.APPLICATION_JSON_TYPE)
        .header("X-Should-Retry", status == 503 || status == 429)
        .header("WWW-Authenticate", status == 401 ? "Bearer" : null)
        .entity(Map.of("detail", detail))
        .build();
  }

  /** For a route outside Jakarta REST. */
  public boolean isOutage() {
    return status == 503;
  }

  public void send(HttpServerResponse reply) {
    try (Response response = toResponse()) {
      response.getStringHeaders().forEach(reply::putHeader);
      reply.setStatusCode(status).end(Json.encode(response.getEntity()));
    }
  }
}
