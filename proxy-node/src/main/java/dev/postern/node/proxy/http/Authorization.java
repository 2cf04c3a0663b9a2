package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import dev.postern.node.proxy.credential.Calls;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Headers;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.mask.Codings;
import dev.postern.node.proxy.mask.Needles;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.policy.Rule;
import dev.postern.policy.Secret;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets a request the stamps of its rule and its cloud, and knows what its reply must not hold. */
final class Authorization implements Occasion, Stamp {
  /** The exchange, as far as a credential may act on it. */
  interface Waiting {
    Future<Gathered> gather(int limit, Duration patience);
  }

  private final Session session;
  private final Inbound request;
  private final Decision.Forward<Credential> forward;
  private final Waiting exchange;
  private final List<Stamp> stamps = new ArrayList<>(2);
  private @Nullable Future<?> tied;
  private boolean closed;

  Authorization(
      Session session, Inbound request, Decision.Forward<Credential> forward, Waiting exchange) {
    this.session = session;
    this.request = request;
    this.forward = forward;
    this.exchange = exchange;
  }

  /** Fails with {@link Refused}. */
  Future<?> obtain() {
    Future<? extends Stamp> first = ask(forward.rule());
    Rule<Credential> cloud = forward.cloud();
    if (cloud == null) {
      return first;
    }
    return Futures.then(
        loop(),
        first,
        stamp ->
            stamp instanceof Headers headers && headers.setsAuthorization()
                ? ask(null)
                : ask(cloud));
  }

  private Future<Stamp> ask(@Nullable Rule<Credential> rule) {
    try {
      Credential credential = rule == null ? Headers.NONE : rule.credential();
      return Futures.map(loop(), credential.stampFor(this), this::keep);
    } catch (Refused e) {
      return loop().newFailedFuture(e);
    }
  }

  private Stamp keep(Stamp stamp) {
    stamps.add(stamp);
    return stamp;
  }

  /** Those of every rule for the host: a server may give back later what it was sent before. */
  Needles needles() {
    var secrets = new ArrayList<Secret>();
    addSecrets(forward.upstream().rules(), secrets);
    if (forward.tls() != request.tls()) {
      addSecrets(session.verdict().get().rules(), secrets); // It was judged for two ports.
    }
    stamps.forEach(stamp -> secrets.addAll(stamp.secrets()));
    return session.needles().of(secrets);
  }

  private void addSecrets(List<Rule<Credential>> rules, List<Secret> to) {
    for (Rule<Credential> rule : rules) {
      to.addAll(rule.credential().secrets(destination()));
    }
  }

  boolean isScreened() {
    return !session.verdict().get().rules().isEmpty() || !forward.upstream().rules().isEmpty();
  }

  Decision.Forward<Credential> forward() {
    return forward;
  }

  /** With the stamps so far. */
  @Override
  public HttpRequest head() {
    HttpRequest head = request.outbound(forward);
    if (isScreened()) {
      Codings.restrict(head.headers());
    }
    applyTo(head);
    return head;
  }

  @Override
  public void applyTo(HttpRequest head) {
    stamps.forEach(stamp -> stamp.applyTo(head));
  }

  @Override
  public HttpContent pass(HttpContent chunk) {
    HttpContent passed = chunk;
    if (chunk instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
      Heads.removeHopByHop(last.trailingHeaders().remove(HOST));
    }
    for (Stamp stamp : stamps) {
      passed = stamp.pass(passed);
    }
    return passed;
  }

  @Override
  public void onRejected() {
    stamps.forEach(Stamp::onRejected);
  }

  @Override
  public void close() {
    closed = true;
    stamps.forEach(Stamp::close);
    if (tied != null) {
      tied.cancel(false);
    }
  }

  @Override
  public <T> Future<T> tie(Future<T> work) {
    tied = work;
    if (closed) {
      work.cancel(false);
    }
    return work;
  }

  @Override
  public Future<Gathered> gather(int limit, Duration patience) {
    return exchange.gather(limit, patience);
  }

  @Override
  public Destination destination() {
    return forward.upstream().destination();
  }

  @Override
  public boolean tls() {
    return forward.tls();
  }

  @Override
  public EventLoop loop() {
    return session.origins().loop();
  }

  @Override
  public Calls calls() {
    return session.calls();
  }

  @Override
  public Budget.Share budget() {
    return session.bodies();
  }
}
