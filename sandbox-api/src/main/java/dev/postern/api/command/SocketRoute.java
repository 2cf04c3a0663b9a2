package dev.postern.api.command;

import static java.util.Objects.requireNonNull;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Errors;
import dev.postern.api.http.Routes;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Lifecycle;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.api.workspace.Authentication;
import dev.postern.peer.Drain;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.quarkus.virtual.threads.VirtualThreads;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** {@code GET {dataplane_url}/execute/ws}. A refusal before the upgrade is an ordinary reply. */
@Singleton
class SocketRoute implements HttpServerOptionsCustomizer {
  /** Keeps reverse proxies from closing a quiet socket, and finds clients that have vanished. */
  private static final long PING_MILLIS = 20_000;

  private final Authentication authentication;
  private final Lifecycle lifecycle;
  private final NodeClient nodes;
  private final ExecutorService threads;
  private final Set<Attachment> open = ConcurrentHashMap.newKeySet();

  SocketRoute(
      Authentication authentication,
      Lifecycle lifecycle,
      NodeClient nodes,
      @VirtualThreads ExecutorService threads) {
    this.authentication = authentication;
    this.lifecycle = lifecycle;
    this.nodes = nodes;
    this.threads = threads;
  }

  @Override
  public void customizeHttpServer(HttpServerOptions options) {
    options
        .setMaxWebSocketFrameSize(Socket.MAX_MESSAGE_BYTES)
        .setMaxWebSocketMessageSize(Socket.MAX_MESSAGE_BYTES)
        .setPerMessageWebSocketCompressionSupported(false)
        .setPerFrameWebSocketCompressionSupported(false);
  }

  void register(@Observes Router router) {
    router
        .get(Routes.SANDBOXES + "/:name/execute/ws")
        .handler(http -> {
          http.request().pause();
          io.vertx.core.Context loop = http.vertx().getOrCreateContext();
          threads.execute(() -> admit(http, loop));
        });
  }

  void handOver(@Observes @Priority(Drain.PRIORITY + 1) ShutdownDelayInitiatedEvent event) {
    while (!open.isEmpty()) { // An upgrade that was under way may add one.
      try (var each = Executors.newVirtualThreadPerTaskExecutor()) {
        for (Attachment attachment : List.copyOf(open)) {
          open.remove(attachment);
          each.execute(attachment::handOver);
        }
      }
    }
  }

  private void admit(RoutingContext http, io.vertx.core.Context loop) {
    HttpServerRequest request = http.request();
    try {
      UUID workspace = authentication.workspaceOf(request::getHeader);
      if (!"websocket".equalsIgnoreCase(request.getHeader("Upgrade"))) {
        throw ApiError.of(400, "InvalidRequest", "this route takes a WebSocket");
      }
      Sandbox sandbox = lifecycle.awake(workspace, requireNonNull(http.pathParam("name")));
      loop.runOnContext(
          _ -> request.toWebSocket().onSuccess(opened -> serve(http, opened, sandbox)));
    } catch (RuntimeException e) {
      Errors.explain(e).send(request.resume().response());
    }
  }

  private void serve(RoutingContext http, ServerWebSocket opened, Sandbox sandbox) {
    long timer =
        http.vertx()
            .setPeriodic(
                PING_MILLIS,
                _ -> {
                  opened.writePing(Buffer.buffer());
                  threads.execute(() -> closeIfRevoked(http.request(), opened));
                });
    var socket = new Socket(opened, () -> http.vertx().cancelTimer(timer));
    var attachment = new Attachment(socket, nodes, sandbox);
    open.add(attachment);
    threads.execute(() -> {
      try {
        attachment.serve();
      } finally {
        open.remove(attachment);
      }
    });
  }

  private void closeIfRevoked(HttpServerRequest request, ServerWebSocket socket) {
    if (authentication.isRevoked(request::getHeader)) {
      socket.close(Socket.POLICY_VIOLATION, "the API key was revoked");
    }
  }
}
