package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;

/**
 * One request and its reply, from the sandbox's leg to the origin's, whatever their versions.
 *
 * <p>It is {@code Waiting} until it has an origin's leg, then {@code Relaying}, then {@code Done}.
 * It goes back to waiting if the leg is lost and the request can safely be sent again. Each leg is
 * read only while the other can be written, so a body of any size takes constant memory.
 */
final class Exchange {
  private static final int MAX_ATTEMPTS = 3;

  private sealed interface State {}

  private record Waiting() implements State {}

  private record Relaying(Leg origin, Credential.Headers credential) implements State {}

  private record Done() implements State {}

  private enum Reply {
    AWAITED,
    STARTED,
    UPGRADED,
    ENDED
  }

  private final Session session;
  private final Leg client;
  private final Inbound request;
  private final Body body = new Body();
  private State state = new Waiting();
  private Reply reply = Reply.AWAITED;
  private int attempts;

  private Exchange(Session session, Leg client, Inbound request) {
    this.session = session;
    this.client = client;
    this.request = request;
    client.listen(new FromSandbox());
  }

  static void start(Session session, Leg client, HttpRequest head) {
    Inbound request;
    try {
      request = Inbound.read(head, session.verdict().get().destination(), session.tls());
    } catch (Refused e) {
      session.onRefusal().accept(e.refusal());
      RefusalReply.write(client, e.refusal(), head.method());
      client.release();
      return;
    }
    new Exchange(session, client, request).route();
  }

  /** The request path: decide, find the credential, connect, then {@link #send} and relay. */
  private void route() {
    Verdict<Credential> verdict = session.verdict().get();
    switch (verdict.onRequest(request)) {
      case Decision.Deny<Credential>(Refusal refusal) -> refuse(refusal);
      case Decision.Forward<Credential> forward -> {
        switch (forward.rule() == null ? Credential.Headers.NONE : forward.rule().credential()) {
          case Credential.Unavailable(Refusal refusal) -> refuse(refusal);
          case Credential.Headers headers -> connect(verdict, forward, headers);
        }
      }
    }
  }

  private void connect(
      Verdict<Credential> verdict,
      Decision.Forward<Credential> forward,
      Credential.Headers credential) {
    var origin = new Origins.Key(forward.upstream().destination(), forward.tls());
    Future<Leg> leg = session.origins().acquire(origin, request.isIdempotent() && attempts == 0);
    leg.addListener(_ -> {
      // Nothing goes out under a policy, or with a secret, that was replaced while we waited.
      if (state instanceof Waiting && isCurrent(verdict)) {
        if (leg.isSuccess()) {
          send(leg.getNow(), request.outbound(forward, credential), credential);
        } else {
          refuse(Refused.explain(leg.cause(), origin.destination()));
        }
        return;
      }
      if (leg.isSuccess()) {
        leg.getNow().release();
      }
      if (state instanceof Waiting) {
        route();
      }
    });
  }

  @SuppressWarnings("ReferenceEquality") // each change makes a new verdict
  private boolean isCurrent(Verdict<Credential> verdict) {
    return verdict == session.verdict().get();
  }

  private void send(Leg origin, HttpRequest head, Credential.Headers credential) {
    attempts++;
    var relaying = new Relaying(origin, credential);
    state = relaying;
    origin.listen(new FromOrigin(origin));
    origin.write(head);
    body.replay(chunk -> forward(relaying, chunk));
    origin.flush();
    client.setReading(origin.channel.isWritable());
  }

  /** Takes ownership of {@code chunk}. */
  private static void forward(Relaying to, HttpContent chunk) {
    if (chunk instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
      to.credential().removeFrom(last.trailingHeaders().remove(HOST));
    }
    to.origin().write(chunk);
  }

  private void refuse(Refusal refusal) {
    session.onRefusal().accept(refusal);
    RefusalReply.write(client, refusal, request.head().method());
    finish();
  }

  private void finish() {
    State last = state;
    state = new Done();
    body.forget();
    if (last instanceof Relaying relaying) {
      relaying.origin().release();
    }
    if (!(last instanceof Done)) {
      client.release();
    }
  }

  private final class FromSandbox implements Leg.Listener {
    @Override
    public void onPart(HttpObject part) {
      HttpContent chunk = (HttpContent) part;
      boolean last = chunk instanceof LastHttpContent;
      switch (state) {
        case Waiting _ -> {
          body.hold(chunk);
          client.setReading(last); // so that what we hold is one read's worth
        }
        case Relaying relaying -> {
          body.sending(chunk);
          forward(relaying, chunk);
          if (last && (reply == Reply.ENDED || reply == Reply.UPGRADED)) {
            finish();
          }
        }
        case Done _ -> chunk.release();
      }
    }

    @Override
    public void onBatchEnd() {
      if (state instanceof Relaying relaying) {
        relaying.origin().flush();
      }
    }

    @Override
    public void onWritabilityChanged() {
      if (state instanceof Relaying relaying) {
        relaying.origin().setReading(client.channel.isWritable());
      }
    }

    @Override
    public void onLost(Leg.Loss loss) {
      finish();
    }
  }

  private final class FromOrigin implements Leg.Listener {
    private final Leg origin;

    FromOrigin(Leg origin) {
      this.origin = origin;
    }

    @Override
    public void onPart(HttpObject part) {
      if (part instanceof HttpResponse head) {
        onHead(head);
        return;
      }
      boolean last = part instanceof LastHttpContent;
      client.write(part);
      if (last) {
        reply = Reply.ENDED;
        if (body.hasEnded()) {
          finish();
        }
      }
    }

    private void onHead(HttpResponse head) {
      boolean switches = head.status().code() == 101;
      boolean webSocket = switches && request.isWebSocket() && Heads.isWebSocket(head);
      if (switches != webSocket || !Heads.isFramedPlainly(head)) {
        onLost(Leg.Loss.BROKEN);
        return;
      }
      body.forget();
      Heads.removeHopByHop(head.headers());
      if (webSocket) {
        Heads.askForWebSocket(head.headers());
        reply = Reply.UPGRADED;
        client.write(head);
        origin.upgrade();
        client.upgrade();
      } else {
        reply = Heads.isInterim(head) ? Reply.AWAITED : Reply.STARTED;
        client.write(head);
      }
    }

    @Override
    public void onBatchEnd() {
      client.flush();
    }

    @Override
    public void onWritabilityChanged() {
      client.setReading(origin.channel.isWritable());
    }

    @Override
    public void onLost(Leg.Loss loss) {
      boolean safe =
          loss == Leg.Loss.UNPROCESSED || (loss == Leg.Loss.STALE && request.isIdempotent());
      if (reply == Reply.UPGRADED) {
        client.write(LastHttpContent.EMPTY_LAST_CONTENT);
        finish();
      } else if (reply != Reply.AWAITED) {
        finish();
      } else if (safe && body.canReplay() && attempts < MAX_ATTEMPTS) {
        state = new Waiting();
        origin.release();
        route();
      } else {
        refuse(Refused.brokenBy(session.verdict().get().destination()));
      }
    }
  }
}
