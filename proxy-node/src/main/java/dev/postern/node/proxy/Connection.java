package dev.postern.node.proxy;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.http.Session;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.Policy;
import dev.postern.policy.Refusal;
import dev.postern.policy.TlsDecision;
import dev.postern.policy.Verdict;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One TCP connection of a sandbox, from its first byte to the handlers that carry it. */
final class Connection {
  /** A fatal TLS alert record: access_denied. */
  private static final byte[] ALERT = {21, 3, 3, 0, 2, 2, 49};

  private final SandboxGate gate;
  private final Channel client;
  private Verdict<Credential> verdict;

  /** Whether a new verdict lets the connection carry on as it is. */
  private Predicate<Verdict<Credential>> survives = _ -> true;

  Connection(SandboxGate gate, Channel client, Destination destination) {
    this.gate = gate;
    this.client = client;
    verdict = gate.policy().decide(destination);
  }

  void start() {
    switch (verdict.route()) {
      case RESET -> reset(verdict.refusal().orElseThrow());
      case RAW -> relay(next -> next.route() == Verdict.Route.RAW, this::reset);
      case WEB, WEB_OR_RAW -> client.pipeline().addLast(new Sniffer(this::onProtocol));
    }
  }

  void enforce(Policy<Credential> policy) {
    boolean wasAllowed = verdict.refusal().isEmpty();
    verdict = policy.decide(verdict.destination());
    if ((wasAllowed && verdict.refusal().isPresent()) || !survives.test(verdict)) {
      Sockets.reset(client);
    }
  }

  private void onProtocol(Sniffer.Protocol protocol) {
    if (protocol == Sniffer.Protocol.TLS) {
      client.pipeline().addLast(new HelloReader(name -> onHello(name.orElse(null))));
    } else if (protocol == Sniffer.Protocol.OTHER && verdict.route() == Verdict.Route.WEB_OR_RAW) {
      relay(next -> next.route() != Verdict.Route.WEB, this::reset);
    } else {
      serveHttp(() -> verdict, false);
    }
  }

  private void onHello(@Nullable String serverName) {
    onTls(verdict.onTls(serverName), serverName);
  }

  private void onTls(TlsDecision decision, @Nullable String serverName) {
    switch (decision) {
      case TlsDecision.Decrypt(Host as) -> decrypt(as, () -> verdict);
      case TlsDecision.Explain(Host as, Refusal why) -> {
        survives = _ -> true;
        decrypt(as, () -> verdict.refusing(why));
      }
      case TlsDecision.PassThrough(Host as) ->
          relay(
              next -> next.onTls(serverName) instanceof TlsDecision.PassThrough,
              why -> onTls(verdict.refuseTls(as, why), serverName));
      case TlsDecision.Alert(Refusal why) -> {
        gate.record(verdict.destination(), why);
        Held.on(client);
        client
            .writeAndFlush(Unpooled.wrappedBuffer(ALERT))
            .addListener(ChannelFutureListener.CLOSE);
      }
    }
  }

  private void decrypt(Host as, Supplier<Verdict<Credential>> judge) {
    // A TLS client that ends its side has gone, and the origin should stop working for it.
    client.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
    client.pipeline().addLast(gate.leaves().serverFor(as, client.alloc()));
    serveHttp(judge, true);
  }

  private void serveHttp(Supplier<Verdict<Credential>> judge, boolean tls) {
    new Session(judge, tls, gate.origins(), why -> gate.record(verdict.destination(), why))
        .serve(client);
  }

  private void relay(Predicate<Verdict<Credential>> stillRelayed, Consumer<Refusal> onFailure) {
    survives = stillRelayed;
    Held held = Held.on(client);
    Future<Channel> origin = gate.dialer().dial(verdict.destination());
    origin.addListener(_ -> {
      if (client.isOpen() && origin.isSuccess()) {
        Relay.between(client, origin.getNow());
      } else if (client.isOpen()) {
        onFailure.accept(Refused.explain(origin.cause(), verdict.destination()));
      } else if (origin.isSuccess()) {
        origin.getNow().close();
      }
      if (client.isOpen()) {
        held.release();
      }
    });
  }

  private void reset(Refusal why) {
    gate.record(verdict.destination(), why);
    Sockets.reset(client);
  }
}
