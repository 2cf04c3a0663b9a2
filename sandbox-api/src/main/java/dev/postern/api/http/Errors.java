package dev.postern.api.http;

import com.google.common.base.Throwables;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives every failure the shape of an {@link ApiError}. */
public class Errors {
  private static final Logger LOG = Logger.getLogger(Errors.class);

  @ServerExceptionMapper
  Response answer(ApiError error) {
    return error.toResponse();
  }

  @ServerExceptionMapper
  Response answerUnrouted(WebApplicationException e) {
    Response.StatusType status = e.getResponse().getStatusInfo();
    String message =
        switch (status.getStatusCode()) {
          case 404 -> "there is no such route";
          case 405 -> "this route does not take that method";
          default -> status.getReasonPhrase();
        };
    return ApiError.of(status.getStatusCode(), status.getReasonPhrase().replace(" ", ""), message)
        .toResponse();
  }

  @ServerExceptionMapper
  Response answerUnexpected(RuntimeException e) {
    return explain(e).toResponse();
  }

  public static ApiError explain(RuntimeException e) {
    if (e instanceof ApiError known) {
      return known;
    }
    if (Throwables.getCausalChain(e).stream().anyMatch(Errors::isDatabaseOutage)) {
      LOG.warnf("The database is unavailable: %s", e.getMessage());
      return ApiError.unavailable("the database is unavailable");
    }
    UUID id = UUID.randomUUID();
    LOG.errorf(e, "Error %s", id);
    return ApiError.of(500, "InternalError", "the API's log has the cause, under " + id);
  }

  /** SQL state classes 08 and 57 are lost connections and shutdowns. The pool gives no state. */
  private static boolean isDatabaseOutage(Throwable cause) {
    return cause instanceof SQLException e
        && (e.getSQLState() == null || e.getSQLState().matches("(08|57).*"));
  }
}
