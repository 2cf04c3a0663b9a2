package dev.postern.node.proxy;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.http.Session;
import dev.postern.node.proxy.upstream.Held;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.node.proxy.upstream.Sockets;
import dev.postern.policy.Address;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.Policy;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import dev.postern.policy.TlsDecision;
import dev.postern.policy.Verdict;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One TCP connection of a sandbox, from its first byte to the handlers that carry it. */
final class Connection implements Session.Observer {
  private static final int MAX_CLAIMED_HOSTS = 16;

  /** A fatal TLS alert record: access_denied. */
  private static final byte[] ALERT = {21, 3, 3, 0, 2, 2, 49};

  private static final Refusal DISTRUSTED =
      new Refusal(
          Reason.CERTIFICATE_REFUSED,
          "the client broke off TLS with the proxy: if it pins a certificate or has roots of its own, have it"
              + " trust SSL_CERT_FILE, or put the host in no_proxy");

  private static final Refusal NO_HELLO =
      new Refusal(Reason.BAD_REQUEST, "its TLS began with no readable ClientHello");
  private static final Refusal CHANGED =
      new Refusal(
          Reason.CONFIG_CHANGED,
          "the sandbox's new config can't judge this connection as it is: connect again");

  private static final Refusal NO_ISSUER =
      new Refusal(
          Reason.INTERMEDIATE_ENDED,
          "the node's intermediate CA has ended, since the secrets service has been out of its reach for six days");

  private final SandboxGate gate;
  private final Channel client;
  private Verdict<Credential> verdict;

  /** Logged at its end, unless it has carried requests, which have events of their own. */
  private final Event event;

  private boolean hadRequests;
  private boolean reached;
  private boolean explaining;
  private boolean awaitsHello;
  private @Nullable Refusal cutBy;

  /** Whether a new verdict lets the connection carry on as it is. */
  private Predicate<Verdict<Credential>> survives = _ -> true;

  /** What requests to a literal address gave as their {@code Host}, until there are too many. */
  private final Set<String> claimedHosts = new HashSet<>();

  Connection(SandboxGate gate, Channel client, Destination destination) {
    this.gate = gate;
    this.client = client;
    verdict = gate.policy().decide(destination);
    event = new Event(destination).allowed(verdict.policy(), "");
  }

  void start() {
    client
        .pipeline()
        .addFirst(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelInactive(ChannelHandlerContext ctx) {
                ctx.fireChannelInactive(); // which may end a request or a handshake
                onClosed();
              }
            });
    switch (verdict.route()) {
      case RESET -> reset(verdict.refusal().orElseThrow());
      case RAW -> relayRaw(next -> next.route() == Verdict.Route.RAW);
      case WEB -> client.pipeline().addLast(new Sniffer(this::onProtocol));
      case WEB_OR_RAW -> {
        var greeting =
            new Greeting(client, () -> gate.dialer().dial(verdict.destination()), this::onGreeting);
        client
            .pipeline()
            .addLast(
                new Sniffer(protocol -> {
                  greeting.cancel();
                  onProtocol(protocol);
                }));
      }
    }
  }

  void enforce(Policy<Credential> policy) {
    boolean wasAllowed = verdict.refusal().isEmpty();
    verdict = policy.decide(verdict.destination());
    if ((wasAllowed && verdict.refusal().isPresent()) || !survives.test(verdict)) {
      blame(verdict.refusal().orElse(CHANGED));
      Sockets.reset(client);
    }
  }

  /** It is about to be cut for this. */
  void blame(Refusal why) {
    cutBy = why;
    event.refused(why);
  }

  private void onClosed() {
    if (!hadRequests) {
      if (!reached) {
        verdict.refusal().ifPresent(event::refused);
      }
      gate.journal().add(awaitsHello ? event.refused(NO_HELLO) : event);
    }
  }

  private void onProtocol(Sniffer.Protocol protocol) {
    switch (protocol) {
      case TLS -> {
        awaitsHello = true;
        client.pipeline().addLast(new HelloReader(name -> onHello(name.orElse(null))));
      }
      case HTTP_1 -> session(false).serveHttp1(client);
      case HTTP_2 -> {
        client.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
        session(false).serveHttp2(client);
      }
      case OTHER -> {
        if (opensPort(verdict)) {
          relayRaw(Connection::opensPort);
        } else {
          onProtocol(Sniffer.Protocol.HTTP_1); // whose 400 says what would open it
        }
      }
    }
  }

  private void onGreeting(Channel origin) {
    survives = Connection::opensPort;
    Relay.between(client, origin, event);
    reach(verdict.destination().toString());
    client.pipeline().remove(Sniffer.class);
    enforce(verdict.policy());
  }

  private static boolean opensPort(Verdict<?> verdict) {
    return verdict.route() == Verdict.Route.RAW || verdict.route() == Verdict.Route.WEB_OR_RAW;
  }

  private void onHello(@Nullable String serverName) {
    awaitsHello = false;
    onTls(verdict.onTls(serverName), serverName);
  }

  private void onTls(TlsDecision decision, @Nullable String serverName) {
    switch (decision) {
      case TlsDecision.Decrypt(Host as) -> decrypt(as, session(true));
      case TlsDecision.Explain(Host as, Refusal why) -> explain(as, why);
      case TlsDecision.PassThrough(Host as) ->
          relay(
              verdict.destination().entry(),
              next -> next.onTls(serverName) instanceof TlsDecision.PassThrough,
              why -> onTls(verdict.refuseTls(as, why), serverName));
      case TlsDecision.Alert(Refusal why) -> alert(why);
    }
  }

  /** The refusal holds for this connection alone: the next may find the host open, or back up. */
  private void explain(Host as, Refusal why) {
    survives = _ -> true;
    Verdict<Credential> refusing = verdict.refusing(why);
    explaining = true;
    event.refused(why);
    decrypt(as, gate.session(() -> refusing, true, this));
  }

  private void alert(Refusal why) {
    event.refused(why);
    Held.on(client);
    client.writeAndFlush(Unpooled.wrappedBuffer(ALERT)).addListener(ChannelFutureListener.CLOSE);
  }

  private void decrypt(Host as, Session session) {
    if (!gate.leaves().canIssue()) {
      alert(NO_ISSUER);
      return;
    }
    // A TLS client that ends its side has gone, and the origin should stop working for it.
    client.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
    SslHandler tls = gate.leaves().serverFor(as, client.alloc());
    tls.handshakeFuture()
        .addListener(handshake -> {
          if (!handshake.isSuccess()) {
            event.refused(DISTRUSTED);
          }
        });
    client.pipeline().addLast(tls);
    session.serveNegotiated(client);
  }

  private Session session(boolean tls) {
    return gate.session(() -> verdict, tls, this);
  }

  private void relayRaw(Predicate<Verdict<Credential>> stillRelayed) {
    relay(verdict.destination().toString(), stillRelayed, this::reset);
  }

  /** {@code entry} is the narrowest of an allow list that lets this through. */
  private void relay(
      String entry, Predicate<Verdict<Credential>> stillRelayed, Consumer<Refusal> onFailure) {
    survives = stillRelayed;
    Held held = Held.on(client);
    Future<Channel> origin = gate.dialer().dial(verdict.destination());
    origin.addListener(_ -> {
      if (client.isOpen() && origin.isSuccess()) {
        Relay.between(client, origin.getNow(), event);
        reach(entry);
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
    event.refused(why);
    Sockets.reset(client);
  }

  @Override
  public void onForward(String authority) {
    hadRequests = true;
    if (verdict.destination().host() instanceof Address
        && claimedHosts.size() <= MAX_CLAIMED_HOSTS) {
      claimedHosts.add(authority);
      survives =
          next ->
              claimedHosts.size() <= MAX_CLAIMED_HOSTS
                  && claimedHosts.stream().allMatch(host -> next.checkAuthority(host).isEmpty());
    }
  }

  @Override
  public void onReached() {
    if (!reached) {
      reach(verdict.destination().entry());
    }
  }

  @Override
  public void onEnd(Event request) {
    hadRequests = true;
    gate.journal().add(cutBy == null ? request : request.refused(cutBy));
    if (explaining) {
      Session.windDown(client);
    }
  }

  private void reach(String entry) {
    reached = true;
    gate.journal().reached(entry);
  }
}
