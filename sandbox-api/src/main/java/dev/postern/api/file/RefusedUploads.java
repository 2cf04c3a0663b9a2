package dev.postern.api.file;

import dev.postern.api.http.Routes;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;

/**
 * Discards the rest of a refused upload, since many clients read no answer until they have sent it
 * all.
 */
class RefusedUploads {
  private static final long DISCARD_MILLIS = 60_000;

  void register(@Observes Router router) {
    router
        .post(Routes.SANDBOXES + "/:name/upload")
        .handler(call -> {
          Context loop = call.vertx().getOrCreateContext();
          call.addEndHandler(_ -> loop.runOnContext(_ -> discardRest(call)));
          call.next();
        });
  }

  private static void discardRest(RoutingContext call) {
    HttpServerRequest request = call.request();
    if (!request.isEnded()) {
      long timer = call.vertx().setTimer(DISCARD_MILLIS, _ -> request.connection().close());
      request.handler(_ -> {}).end().onComplete(_ -> call.vertx().cancelTimer(timer));
      request.resume();
    }
  }
}
