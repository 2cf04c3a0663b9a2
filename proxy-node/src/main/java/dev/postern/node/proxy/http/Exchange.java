package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.policy.Policy;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request and its reply, from the sandbox's leg to the origin's, whatever their versions.
 *
 * <p>It is {@code Waiting} until it has its credential and an origin's leg, then {@code Relaying},
 * then {@code Done}. For a credential that depends on the body, it is {@code Gathering} that first.
 * It goes back to waiting if the leg is lost and the request can safely be sent again. Each leg is
 * read only while the other can be written, so a body of any size takes constant memory.
 */
final class Exchange implements Leg.Listener {
  private static final int MAX_ATTEMPTS = 3;

  /** Worth a connection of its own, where no window slows it and it holds up no other request. */
  private static final long LARGE_UPLOAD = 16 << 20;

  private sealed interface State {}

  private record Gathering(int limit, Promise<Occasion.Gathered> enough) implements State {}

  private record Waiting() implements State {}

  private record Relaying(Leg origin, Authorization authorization, Reply reply) implements State {}

  private record Done() implements State {}

  private final Session session;
  private final Leg client;
  private final Inbound request;
  private final Body body;
  private final Event event;
  private State state = new Waiting();
  private Policy<Credential> decidedUnder;
  private @Nullable Authorization authorization;
  private @Nullable Future<?> awaited;
  private boolean http2;
  private boolean starting = true;
  private int attempts;

  private Exchange(Session session, Leg client, Inbound request) {
    this.session = session;
    this.client = client;
    this.request = request;
    body = new Body(session.bodies());
    decidedUnder = session.verdict().get().policy();
    event =
        new Event(session.verdict().get().destination())
            .ofRequest(request.method(), request.path());
    http2 =
        !request.isWebSocket()
            && !(client instanceof Http1Leg && request.declaredLength() > LARGE_UPLOAD);
    client.listen(this);
  }

  /** The caller goes on to deliver the body, and the end of the batch. */
  static void start(Session session, Leg client, HttpRequest head) {
    Destination destination = session.verdict().get().destination();
    Inbound request;
    try {
      request = Inbound.read(head, destination, session.tls());
    } catch (Refused e) {
      RefusalReply.write(client, e.refusal(), head.method());
      session
          .observer()
          .onEnd(
              new Event(destination).refused(e.refusal()).answered(e.refusal().reason().status()));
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
    dropAuthorization();
    switch (verdict.onRequest(request)) {
      case Decision.Deny<Credential>(Refusal refusal) -> refuse(refusal);
      case Decision.Forward<Credential> forward -> {
        session.observer().onForward(request.authority());
        event.allowed(decidedUnder, forward.ruleName());
        var next = new Authorization(session, request, forward, this::gather);
        authorization = next;
        after(next.obtain(), _ -> after(connect(forward), origin -> send(origin, next)));
      }
    }
  }

  private Future<Leg> connect(Decision.Forward<Credential> forward) {
    // In clear there is no negotiation, so the origin gets the version that the client chose.
    boolean offerHttp2 = http2 && (forward.tls() || client instanceof Http2Leg);
    var origin = new Origins.Key(forward.upstream().destination(), forward.tls(), offerHttp2);
    return session
        .origins()
        .acquire(
            origin, request.isIdempotent() && attempts == 0 && Body.isSureToBeKept(request.head()));
  }

  /**
   * Takes the next step once this one is done. Nothing goes out under a policy, or with a secret,
   * that was replaced meanwhile: the request is judged again.
   */
  private <T> void after(Future<T> step, Consumer<T> next) {
    if (!step.isDone()) {
      awaited = step;
      step.addListener(_ -> after(step, next));
    } else if (state instanceof Waiting && isJudgedUnderCurrentPolicy()) {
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

  @SuppressWarnings("ReferenceEquality")
  private boolean isJudgedUnderCurrentPolicy() {
    return decidedUnder == session.verdict().get().policy();
  }

  private Future<Occasion.Gathered> gather(int limit, Duration patience) {
    Promise<Occasion.Gathered> enough = client.channel.eventLoop().newPromise();
    if (body.hasEnded() || body.size() > limit) {
      return enough.setSuccess(body.first(limit));
    }
    state = new Gathering(limit, enough);
    Future<?> deadline =
        client.channel.eventLoop().schedule(this::stopGathering, patience.toMillis(), MILLISECONDS);
    if (HttpUtil.is100ContinueExpected(request.head())) {
      request.head().headers().remove(HttpHeaderNames.EXPECT);
      client.write(new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.CONTINUE));
      client.flush();
    }
    client.setReading(true);
    return enough.addListener(_ -> deadline.cancel(false));
  }

  private void stopGathering() {
    if (state instanceof Gathering(int limit, var enough)) {
      state = new Waiting();
      if (isJudgedUnderCurrentPolicy()) {
        enough.setSuccess(body.first(limit));
      } else {
        enough.cancel(false);
      }
    }
  }

  private void send(Leg origin, Authorization granted) {
    var relaying = new Relaying(origin, granted, new Reply(this, client, origin, request, granted));
    attempts++;
    state = relaying;
    origin.listen(relaying.reply());
    origin.write(granted.head());
    body.replay(chunk -> forward(relaying, chunk));
    if (state instanceof Relaying) {
      if (!starting) {
        origin.flush();
      }
      origin.setReading(client.isWritable());
      client.setReading(origin.isWritable());
    }
  }

  /** Takes ownership of {@code chunk}. */
  private void forward(Relaying to, HttpContent chunk) {
    try {
      to.origin().write(to.authorization().pass(chunk));
      to.origin().holdBack(client);
    } catch (Refused e) {
      refuse(e.refusal());
    }
  }

  /** Takes ownership of {@code part}, which is from the sandbox. */
  @Override
  public void onPart(HttpObject part) {
    HttpContent chunk = (HttpContent) part;
    boolean last = chunk instanceof LastHttpContent;
    event.countSent(chunk.content().readableBytes());
    switch (state) {
      case Gathering gathering -> {
        body.hold(chunk).ifPresent(this::refuse);
        if (last || body.size() > gathering.limit()) {
          stopGathering();
        }
      }
      case Waiting _ -> {
        client.setReading(last); // so that what we hold is one read's worth
        body.hold(chunk).ifPresent(this::refuse);
      }
      case Relaying relaying -> {
        body.sending(chunk);
        forward(relaying, chunk);
        if (last && relaying.reply().endsWithRequest()) {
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
  public void onRoom() {
    if (state instanceof Relaying relaying) {
      relaying.reply().onClientRoom();
    }
  }

  @Override
  public void onLost(Leg.Loss loss) {
    finish();
  }

  @Override
  public long heldBytes() {
    return state instanceof Relaying relaying ? relaying.origin().unreadBytes() : 0;
  }

  Event event() {
    return event;
  }

  void onReplyBegun() {
    body.forget();
    session.observer().onReached();
  }

  void onReplyEnded() {
    if (body.hasEnded()) {
      finish();
    }
  }

  /** Before any of the reply has reached the sandbox. */
  void onOriginLost(Leg.Loss loss) {
    boolean safe =
        switch (loss) {
          case UNPROCESSED, WANTS_HTTP_1 -> true;
          case STALE -> request.isIdempotent();
          case BROKEN -> false;
        };
    if (safe && body.canReplay() && attempts < MAX_ATTEMPTS && state instanceof Relaying lost) {
      http2 &= loss != Leg.Loss.WANTS_HTTP_1;
      state = new Waiting();
      lost.reply().close();
      route();
    } else {
      refuse(Refused.brokenBy(session.verdict().get().destination()));
    }
  }

  /** If the reply has begun, it is cut short instead. */
  void refuse(Refusal refusal) {
    if (state instanceof Done) {
      return;
    }
    event.refused(refusal);
    if (!(state instanceof Relaying relaying && relaying.reply().hasBegun())) {
      event.answered(refusal.reason().status());
      RefusalReply.write(client, refusal, request.head().method());
    }
    finish();
  }

  void finish() {
    State last = state;
    if (last instanceof Done) {
      return;
    }
    state = new Done();
    session.observer().onEnd(event);
    body.forget();
    dropAuthorization();
    switch (last) {
      case Relaying relaying -> relaying.reply().close();
      case Gathering gathering -> gathering.enough().cancel(false);
      case Waiting _, Done _ -> {}
    }
    if (awaited != null && !awaited.isDone()) {
      Charge.until(awaited, session.bodies(), request.head()); // which that step still refers to
    }
    client.release();
  }

  private void dropAuthorization() {
    if (authorization != null) {
      authorization.close();
      authorization = null;
    }
  }
}
