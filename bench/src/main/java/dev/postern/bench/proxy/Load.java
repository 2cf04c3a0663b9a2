package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import io.vertx.core.json.JsonObject;

/** What a client does. It fails unless every reply is right. */
interface Load {
  /** Gives how much was done, in the load's own unit. */
  double apply(Lab lab, Proxy through, int seconds);

  /** A task of {@code src/main/go/load}. */
  static Load of(String task, String path) {
    return (lab, proxy, seconds) ->
        done(
            proxy.run(
                lab.shared("load").toString(),
                arguments(lab, proxy.origin(), task, path, seconds)));
  }

  static Load webSocket(int bytes) {
    return (lab, proxy, seconds) ->
        done(
            proxy.run(
                "NODE_PATH=%s %s %s"
                    .formatted(Lab.NODE_MODULES, Lab.NODE_JS, lab.shared("websocket.js")),
                "--duration=%d %d %s".formatted(seconds, bytes, proxy.origin().url("socket"))));
  }

  static String arguments(Lab lab, Origin origin, String task, String path, int seconds) {
    return "--duration=%d %s %s %s".formatted(seconds, task, origin.url(path), lab.shared(path));
  }

  private static double done(String figures) {
    return new JsonObject(figures).getDouble("done");
  }
}
