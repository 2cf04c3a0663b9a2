package dev.postern.api.egress;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.api.node.NodeAddress;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Sandboxes;
import dev.postern.api.workspace.Authentication;
import dev.postern.peer.Drain;
import dev.postern.proto.EgressEvent;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.UUID;

/**
 * The egress log as server-sent events. It ends when the box, its node, this replica or the
 * caller's key does, and a client goes on from there with {@code Last-Event-ID}.
 */
@Singleton
class LiveStream {
  private static final Duration STALL = Duration.ofMinutes(1);
  private static final Duration RECHECK = Duration.ofSeconds(20);

  private final NodeClient nodes;
  private final Sandboxes sandboxes;
  private final Authentication authentication;
  private final Drain drain;
  private final ObjectMapper json;

  LiveStream(
      NodeClient nodes,
      Sandboxes sandboxes,
      Authentication authentication,
      Drain drain,
      ObjectMapper json) {
    this.nodes = nodes;
    this.sandboxes = sandboxes;
    this.authentication = authentication;
    this.drain = drain;
    this.json = json;
  }

  void serve(NodeAddress node, EgressQuery query, HttpServerRequest request) {
    HttpServerResponse response = request.response();
    try (var call = Context.ROOT.withCancellation()) {
      call.run(() ->
          relay(nodes.followEgress(node, query), UUID.fromString(query.getSandboxId()), request));
    } catch (StatusRuntimeException e) {
      if (!response.headWritten()) {
        throw EgressResource.refusal(e);
      }
    }
    if (!sent(response.end())) {
      response.reset();
    }
  }

  private void relay(Iterator<EgressPage> pages, UUID box, HttpServerRequest request) {
    HttpServerResponse response = request.response();
    Instant checked = Instant.now();
    while (pages.hasNext()) {
      if (!response.headWritten()) {
        response
            .setChunked(true)
            .putHeader("Content-Type", "text/event-stream")
            .putHeader("Cache-Control", "no-store")
            .putHeader("X-Accel-Buffering", "no");
      }
      if (!sent(response.write(format(pages.next()))) || drain.hasBegun()) {
        return;
      }
      if (checked.plus(RECHECK).isBefore(Instant.now())) {
        if (authentication.isRevoked(request::getHeader) || isGone(box)) {
          return;
        }
        checked = Instant.now();
      }
    }
  }

  /** Its node sees that only if it had files there. With the database down, the stream goes on. */
  private boolean isGone(UUID box) {
    try {
      return !sandboxes.exists(box);
    } catch (RuntimeException _) {
      return false;
    }
  }

  private String format(EgressPage page) {
    var text = new StringBuilder();
    if (page.getDropped() > 0) {
      text.append("event: dropped\ndata: {\"dropped\":").append(page.getDropped()).append("}\n\n");
    }
    for (EgressEvent event : page.getEventsList()) {
      text.append("id: ").append(event.getId());
      text.append("\ndata: ")
          .append(json.<JsonNode>valueToTree(EventView.of(event)))
          .append("\n\n");
    }
    return text.isEmpty() ? ":\n\n" : text.toString();
  }

  private static boolean sent(Future<Void> write) {
    return write
        .timeout(STALL.toSeconds(), SECONDS)
        .map(true)
        .otherwise(false)
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }
}
