package dev.postern.e2e;

import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A web server that records its requests. It answers "ok" until it is given a handler. */
public final class Origin {
  /** A request as it arrived. The body stays empty when a test's own handler takes the request. */
  public record Request(
      HttpVersion version, String method, String uri, MultiMap headers, Buffer body) {
    /** All values of a header, joined, so that a duplicate shows. Null if there is none. */
    public @Nullable String header(String name) {
      return headers.contains(name) ? String.join(", ", headers.getAll(name)) : null;
    }
  }

  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger connections = new AtomicInteger();
  private volatile @Nullable Handler<HttpServerRequest> handler;
  private volatile boolean recording = true;

  Origin() {}

  /** Answers later requests with this, on an event loop. WebSockets: {@code toWebSocket()}. */
  public Origin answer(Handler<HttpServerRequest> handler) {
    this.handler = handler;
    return this;
  }

  /** The same, for more requests than are worth keeping. */
  public void answerUnrecorded(Handler<HttpServerRequest> handler) {
    recording = false;
    answer(handler);
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Fails unless exactly one request has arrived. */
  public Request onlyRequest() {
    if (requests.size() != 1) {
      throw new AssertionError("expected one request, but the origin got " + requests);
    }
    return requests.getFirst();
  }

  /** How many connections got as far as HTTP. */
  public int connections() {
    return connections.get();
  }

  void connected() {
    connections.incrementAndGet();
  }

  void receive(HttpServerRequest request) {
    var headers = MultiMap.caseInsensitiveMultiMap().addAll(request.headers());
    var body = Buffer.buffer();
    if (recording) {
      requests.add(
          new Request(request.version(), request.method().name(), request.uri(), headers, body));
    }
    Handler<HttpServerRequest> custom = handler;
    if (custom == null) {
      request.handler(body::appendBuffer).endHandler(_ -> request.response().end("ok"));
    } else {
      custom.handle(request);
    }
  }
}
