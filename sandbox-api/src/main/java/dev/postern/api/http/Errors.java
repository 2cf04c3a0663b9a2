package dev.postern.api.http;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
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
    Optional<String> outage = databaseOutage(e);
    if (outage.isPresent()) {
      LOG.warnf("For now, %s: %s", outage.get(), e.getMessage());
      return ApiError.unavailable(outage.get());
    }
    UUID id = UUID.randomUUID();
    LOG.errorf(e, "Error %s", id);
    return ApiError.of(500, "InternalError", "the API's log has the cause, under " + id);
  }

  /** The cause of a failed commit is among the suppressed. */
  private static Optional<String> databaseOutage(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .flatMap(cause ->
            cause instanceof SQLException e
                ? outageOf(e).stream()
                : Stream.of(cause.getSuppressed()).flatMap(other -> databaseOutage(other).stream()))
        .findFirst();
  }

  /**
   * A lost connection, a deadlock, a lack of resources, a shutdown or a standby. The pool gives no
   * state.
   */
  private static Optional<String> outageOf(SQLException e) {
    String state = requireNonNullElse(e.getSQLState(), "08000");
    return Optional.of(
            state.equals("53100") ? "the database's disk is full" : "the database is unavailable")
        .filter(_ -> state.matches("(08|40|53|57|58).*|25006|25P03"));
  }
}
