package dev.postern.node.proxy.http;

import dev.postern.node.proxy.mask.Needles;
import dev.postern.node.proxy.mask.Screen;
import dev.postern.node.proxy.upstream.Refused;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;

/** The origin's side of one attempt: passes its reply to the sandbox, with no secret in it. */
final class Reply implements Leg.Listener, Screen.Client {
  private enum Progress {
    AWAITED,
    STARTED,
    UPGRADED,
    ENDED
  }

  private final Exchange exchange;
  private final Leg client;
  private final Leg origin;
  private final Inbound request;
  private final Authorization authorization;
  private final @Nullable Screen screen;
  private Progress progress = Progress.AWAITED;

  Reply(Exchange exchange, Leg client, Leg origin, Inbound request, Authorization authorization) {
    this.exchange = exchange;
    this.client = client;
    this.origin = origin;
    this.request = request;
    this.authorization = authorization;
    Needles needles = authorization.needles();
    screen =
        needles.isEmpty()
            ? null
            : new Screen(needles, authorization.budget(), authorization.loop(), this);
  }

  boolean hasBegun() {
    return progress != Progress.AWAITED;
  }

  /** Whether only the request's end is still awaited. A WebSocket ends when either side does. */
  boolean endsWithRequest() {
    return progress == Progress.ENDED || progress == Progress.UPGRADED;
  }

  @Override
  public void onPart(HttpObject part) {
    try {
      if (part instanceof HttpResponse head) {
        onHead(head);
      } else {
        onChunk((HttpContent) part);
      }
    } catch (Refused e) {
      exchange.refuse(e.refusal());
    }
  }

  private void onHead(HttpResponse head) {
    boolean switches = head.status().code() == 101;
    boolean webSocket = switches && request.isWebSocket() && Heads.isWebSocket(head);
    if (switches != webSocket || !Heads.isFramedPlainly(head)) {
      onLost(Leg.Loss.BROKEN);
      return;
    }
    if (head.status().code() == 401) {
      authorization.onRejected();
    }
    exchange.onReplyBegun();
    if (screen != null) {
      screen.onHead(
          head, Heads.mayHaveBody(head) && !request.head().method().equals(HttpMethod.HEAD));
    }
    exchange.event().answered(head.status().code());
    Heads.removeHopByHop(head.headers());
    if (webSocket) {
      Heads.askForWebSocket(head.headers());
      progress = Progress.UPGRADED;
      client.write(head);
      origin.upgrade();
      client.upgrade();
    } else {
      progress = Heads.isInterim(head) ? Progress.AWAITED : Progress.STARTED;
      client.write(head);
      client.holdBack(origin);
    }
  }

  private void onChunk(HttpContent chunk) {
    boolean last = chunk instanceof LastHttpContent;
    exchange.event().countReceived(chunk.content().readableBytes());
    if (screen == null) {
      client.write(chunk);
    } else {
      screen.onChunk(chunk);
    }
    if (last) {
      progress = Progress.ENDED;
      exchange.onReplyEnded();
    } else {
      client.holdBack(origin);
    }
  }

  @Override
  public void onBatchEnd() {
    if (screen != null) {
      screen.onBatchEnd();
    }
    client.flush();
  }

  @Override
  public void onRoom() {
    client.setReading(true);
  }

  void onClientRoom() {
    if (screen != null) {
      screen.onResume();
    }
    origin.setReading(true);
  }

  @Override
  public void onLost(Leg.Loss loss) {
    if (progress == Progress.STARTED) {
      exchange.refuse(Refused.brokenBy(authorization.destination()));
    } else if (hasBegun()) {
      exchange.finish();
    } else {
      exchange.onOriginLost(loss);
    }
  }

  void close() {
    if (screen != null) {
      screen.close();
    }
    if (progress == Progress.UPGRADED) {
      client.write(LastHttpContent.EMPTY_LAST_CONTENT);
    }
    origin.release();
  }

  @Override
  public void write(HttpObject part) {
    client.write(part);
  }

  @Override
  public void flush() {
    client.flush();
  }

  @Override
  public boolean isWritable() {
    return client.isWritable();
  }
}
