package dev.postern.e2e;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;

/** A server's door: it answers 401 unless a header holds one of these credentials, alone. */
record Demanding(String header, List<String> credentials, Handler<HttpServerRequest> then)
    implements Handler<HttpServerRequest> {

  static Demanding authorization(String credential, Handler<HttpServerRequest> then) {
    return new Demanding("Authorization", List.of(credential), then);
  }

  @Override
  public void handle(HttpServerRequest request) {
    if (credentials.contains(String.join(", ", request.headers().getAll(header)))) {
      then.handle(request);
    } else {
      request.response().setStatusCode(401).putHeader("WWW-Authenticate", "Basic").end("{}");
    }
  }
}
