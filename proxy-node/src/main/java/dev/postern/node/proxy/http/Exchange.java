package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.proxy.credential.Callback;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Policy;
import dev.postern.policy.Refusal;
import dev.postern.policy.Rule;
import dev.postern.policy.Verdict;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request and its reply, from the sandbox's leg to the origin's, whatever their versions.
 *
 * <p>It is {@code Waiting} until it has its credential and an origin's leg, then {@code Relaying},
 * then {@code Done}. Before a callback that is shown the request, it is {@code Gathering} the body.
 * It goes back to waiting if the leg is lost and the request can safely be sent again. Each leg is
 * read only while the other can be written, so a body of any size takes constant memory.
 */
final class Exchange {
  private static final int MAX_ATTEMPTS = 3;

  /** A two-way stream may send no more until it gets a reply. */
  private static final int MAX_GATHERING_SECONDS = 5;

  private sealed interface State {}

  private record Gathering(Promise<Void> enough) implements State {}

  private record Waiting() implements State {}

  private record Relaying(
      Leg origin, Decision.Forward<Credential> forward, Credential.Headers credential)
      implements State {}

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
  private final Body body;
  private State state = new Waiting();
  private Reply reply = Reply.AWAITED;
  private Policy<Credential> decidedUnder;
  private boolean http2;
  private boolean starting = true;
  private int attempts;

  /** A call that serves this exchange alone, and so ends with it. */
  private @Nullable Future<Credential.Headers> ownCall;

  private Exchange(Session session, Leg client, Inbound request) {
    this.session = session;
    this.client = client;
    this.request = request;
    body = new Body(session.bodies());
    decidedUnder = session.verdict().get().policy();
    http2 = !request.isWebSocket();
    client.listen(new FromSandbox());
  }

  /** The caller goes on to deliver the body, and the end of the batch. */
  static void start(Session session, Leg client, HttpRequest head) {
    Inbound request;
    try {
      request = Inbound.read(head, session.verdict().get().destination(), session.tls());
    } catch (Refused e) {
      session.observer().onRefusal(e.refusal());
      RefusalReply.write(client, e.refusal(), head.method());
      client.release();
      return;
    }
    var exchange = new Exchange(session, client, request);
    exchange.route();
    exchange.starting = false;
  }

  /** The request path: decide, get the credential, connect, then {@link #send} and relay. */
  private void route() {
    Verdict<Credential> verdict = session.verdict().get();
    decidedUnder = verdict.policy();
    switch (verdict.onRequest(request)) {
      case Decision.Deny<Credential>(Refusal refusal) -> refuse(refusal);
      case Decision.Forward<Credential> forward -> {
        session.observer().onForward(request.authority());
        switch (forward.rule() == null ? Credential.Headers.NONE : forward.rule().credential()) {
          case Credential.Unavailable(Refusal refusal) -> refuse(refusal);
          case Credential.Headers headers -> connect(forward, headers);
          case Callback callback -> ask(callback, forward);
        }
      }
    }
  }

  private void ask(Callback callback, Decision.Forward<Credential> forward) {
    Consumer<Credential.Headers> connect = headers -> connect(forward, headers);
    if (callback.fullRequest()) {
      after(
          gather(),
          _ -> {
            byte[] shown = CallbackBody.withRequest(callback, forward, request, body);
            ownCall = session.callbacks().call(callback, shown);
            after(ownCall, connect);
          });
    } else {
      after(session.callbacks().cached(callback, forward.upstream().destination()), connect);
    }
  }

  private Future<Void> gather() {
    Promise<Void> enough = client.channel.eventLoop().newPromise();
    if (hasEnoughToShow()) {
      return enough.setSuccess(null);
    }
    state = new Gathering(enough);
    Future<?> deadline =
        client.channel.eventLoop().schedule(this::stopGathering, MAX_GATHERING_SECONDS, SECONDS);
    if (HttpUtil.is100ContinueExpected(request.head())) {
      client.write(new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.CONTINUE));
      client.flush();
    }
    client.setReading(true);
    return enough.addListener(_ -> deadline.cancel(false));
  }

  private boolean hasEnoughToShow() {
    return body.hasEnded() || body.size() > CallbackBody.MAX_SHOWN_BYTES;
  }

  private void stopGathering() {
    if (state instanceof Gathering(Promise<Void> enough)) {
      state = new Waiting();
      enough.setSuccess(null);
    }
  }

  private void connect(Decision.Forward<Credential> forward, Credential.Headers credential) {
    // In clear there is no negotiation, so the origin gets the version that the client chose.
    boolean offerHttp2 = http2 && (forward.tls() || client instanceof Http2Leg);
    var origin = new Origins.Key(forward.upstream().destination(), forward.tls(), offerHttp2);
    Future<Leg> leg = session.origins().acquire(origin, request.isIdempotent() && attempts == 0);
    after(leg, acquired -> send(new Relaying(acquired, forward, credential)));
  }

  /**
   * Takes the next step once this one is done. Nothing goes out under a policy, or with a secret,
   * that was replaced meanwhile: the request is judged again.
   */
  @SuppressWarnings("ReferenceEquality")
  private <T> void after(Future<T> step, Consumer<T> next) {
    if (!step.isDone()) {
      step.addListener(_ -> after(step, next));
    } else if (state instanceof Waiting && decidedUnder == session.verdict().get().policy()) {
      if (step.isSuccess()) {
        next.accept(step.getNow());
      } else {
        refuse(Refused.explain(step.cause(), session.verdict().get().destination()));
      }
    } else {
      if (step.getNow() instanceof Leg unused) {
        unused.release();
      }
      if (state instanceof Waiting) {
        route();
      }
    }
  }

  private void send(Relaying relaying) {
    Leg origin = relaying.origin();
    attempts++;
    state = relaying;
    origin.listen(new FromOrigin(relaying));
    origin.write(request.outbound(relaying.forward(), relaying.credential()));
    body.replay(chunk -> forward(relaying, chunk));
    if (!starting) {
      origin.flush();
    }
    origin.setReading(client.channel.isWritable());
    client.setReading(origin.channel.isWritable());
  }

  /** Takes ownership of {@code chunk}. */
  private static void forward(Relaying to, HttpContent chunk) {
    if (chunk instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
      Heads.removeHopByHop(last.trailingHeaders().remove(HOST));
      to.credential().removeFrom(last.trailingHeaders());
    }
    to.origin().write(chunk);
  }

  private void refuse(Refusal refusal) {
    session.observer().onRefusal(refusal);
    RefusalReply.write(client, refusal, request.head().method());
    finish();
  }

  private void finish() {
    State last = state;
    if (last instanceof Done) {
      return;
    }
    state = new Done();
    body.forget();
    if (ownCall != null) {
      ownCall.cancel(false);
    }
    if (reply == Reply.UPGRADED) {
      client.write(LastHttpContent.EMPTY_LAST_CONTENT); // a WebSocket ends when either side does
    }
    if (last instanceof Relaying relaying) {
      relaying.origin().release();
    }
    client.release();
  }

  private final class FromSandbox implements Leg.Listener {
    @Override
    public void onPart(HttpObject part) {
      HttpContent chunk = (HttpContent) part;
      boolean last = chunk instanceof LastHttpContent;
      switch (state) {
        case Gathering _ -> {
          body.hold(chunk).ifPresent(Exchange.this::refuse);
          if (hasEnoughToShow()) {
            stopGathering();
          }
        }
        case Waiting _ -> {
          client.setReading(last); // so that what we hold is one read's worth
          body.hold(chunk).ifPresent(Exchange.this::refuse);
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
    private final Relaying relaying;
    private final Leg origin;

    FromOrigin(Relaying relaying) {
      this.relaying = relaying;
      origin = relaying.origin();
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
      Rule<Credential> rule = relaying.forward().rule();
      if (head.status().code() == 401
          && rule != null
          && rule.credential() instanceof Callback callback) {
        callback
            .cache()
            .rejected(relaying.forward().upstream().destination(), relaying.credential());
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
          switch (loss) {
            case UNPROCESSED, WANTS_HTTP_1 -> true;
            case STALE -> request.isIdempotent();
            case BROKEN -> false;
          };
      if (reply != Reply.AWAITED) {
        finish();
      } else if (safe && body.canReplay() && attempts < MAX_ATTEMPTS) {
        http2 &= loss != Leg.Loss.WANTS_HTTP_1;
        state = new Waiting();
        origin.release();
        route();
      } else {
        refuse(Refused.brokenBy(session.verdict().get().destination()));
      }
    }
  }
}
