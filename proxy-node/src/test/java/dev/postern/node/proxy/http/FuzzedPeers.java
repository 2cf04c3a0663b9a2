package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.postern.node.Fuzz;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.mask.NeedleCache;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.node.proxy.upstream.Uplink;
import dev.postern.policy.Access;
import dev.postern.policy.Destination;
import dev.postern.policy.Destinations;
import dev.postern.policy.HostPattern;
import dev.postern.policy.PathPattern;
import dev.postern.policy.Paths;
import dev.postern.policy.Policy;
import dev.postern.policy.Reason;
import dev.postern.policy.Rule;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A sandbox and an origin that send any bytes, in either version of HTTP. */
final class FuzzedPeers {
  private static final Destination HOST = Destination.parse("api.test", Destination.HTTPS);

  private FuzzedPeers() {}

  static Budget.Share newBudget() {
    return Budget.ofBodies(1L << 30).new Share();
  }

  /** The requests that got a credential whose rule covers {@code /repos/*}. */
  static List<String> granted(BiConsumer<Session, EmbeddedChannel> serve, List<String> pieces) {
    var witness = new Witness();
    var filter =
        new Rule.Filter(List.of(PathPattern.parse("/repos/*")), List.of(), List.of(), false);
    var rule =
        new Rule<Credential>(
            "r", List.of(HostPattern.parse("api.test")), 0, filter, false, witness);
    var verdict =
        new Policy<>(Access.DEFAULT, Destinations.NONE, List.of(rule), List.of()).decide(HOST);
    var client = new EmbeddedChannel();
    Budget.Share budget = newBudget();
    var neverDials =
        new Dialer(
            new Uplink(client.eventLoop(), null, Optional.empty()),
            null,
            budget,
            Policy.closed()::decide);
    serve.accept(
        new Session(
            () -> verdict,
            true,
            new Origins(neverDials, null, budget),
            null,
            new NeedleCache(),
            budget,
            witness),
        client);
    Fuzz.send(pieces, client);
    client.finishAndReleaseAll();
    assertThat(budget.held()).isZero();
    witness.heads.forEach(FuzzedPeers::checkAsAnOriginReadsIt);
    return witness.requests;
  }

  private static void checkAsAnOriginReadsIt(HttpRequest head) {
    var socket = new EmbeddedChannel();
    new Http1Client(socket, newBudget(), _ -> {}).write(head);
    socket.flush();
    var origin = new EmbeddedChannel(new HttpRequestDecoder(Http1Leg.limits()));
    origin.writeInbound(socket.<Object>readOutbound());
    HttpRequest read = origin.readInbound();
    assertThat(read.decoderResult().cause()).isNull();
    assertThat(read.method()).isEqualTo(head.method());
    assertThat(read.uri()).isEqualTo(head.uri()).matches("(?s)/repos([/?].*)?");
    assertThat(Splitter.on('/').split(Paths.decodeFully(read.uri().split("\\?", 2)[0])))
        .doesNotContain("..");
    assertThat(read.headers().names()).containsExactlyElementsOf(head.headers().names());
    assertThat(read.headers().getAll("host"))
        .map(host -> Destination.parse(host, HOST.port()))
        .containsExactly(HOST);
    assertThat(HttpUtil.getContentLength(read, 0L)).isEqualTo(HttpUtil.getContentLength(head, 0L));
    assertThat(origin.inboundMessages()).noneMatch(HttpRequest.class::isInstance);
    origin.finishAndReleaseAll();
    socket.finishAndReleaseAll();
  }

  /** The reply to a GET, or nothing if that was lost. */
  static String reply(Function<Budget.Share, Leg> connect, List<String> pieces) {
    Budget.Share budget = newBudget();
    Leg origin = connect.apply(budget);
    var heard = new StringBuilder();
    var statuses = new ArrayList<Integer>();
    origin.listen(
        new Leg.Listener() {
          @Override
          public void onPart(HttpObject part) {
            if (part instanceof HttpResponse head) {
              statuses.add(head.status().code());
              heard.append(head.status()).append(Http2Fields.of(head.headers()));
            } else {
              heard.append(Fuzz.take(((HttpContent) part).content()));
            }
            if (part instanceof LastHttpContent) {
              origin.release();
            }
          }

          @Override
          public void onLost(Leg.Loss loss) {
            heard.setLength(0);
            origin.release();
          }
        });
    var request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/");
    request.headers().set("host", "api.test");
    origin.write(request);
    origin.write(LastHttpContent.EMPTY_LAST_CONTENT);
    origin.flush();
    var socket = (EmbeddedChannel) origin.channel;
    Fuzz.send(pieces, socket);
    socket.finishAndReleaseAll();
    assertThat(origin.inUse()).as("the exchange outlives its connection").isFalse();
    assertThat(budget.held()).isZero();
    assertThat(statuses).allMatch(status -> status >= 100 && status <= 999);
    return heard.toString();
  }

  /** A credential that takes note of each request, with its body, and then refuses it. */
  private static final class Witness implements Credential, Session.Observer {
    final List<HttpRequest> heads = new ArrayList<>();
    final List<String> requests = new ArrayList<>();

    @Override
    public Future<Stamp> stampFor(Occasion request) {
      heads.add(request.head());
      return Futures.map(
          request.loop(),
          request.wholeBody(1 << 20, "it is noted"),
          body -> {
            requests.add(request.head() + "\n" + ISO_8859_1.decode(body.bytes()));
            throw new Refused(Reason.CREDENTIAL_FAILED, "it was noted");
          });
    }

    @Override
    public List<String> rehearse(HttpRequest head, Destination destination) {
      return List.of();
    }

    @Override
    public void onEnd(Event request) {}

    @Override
    public void onReached() {}

    @Override
    public void onForward(String authority) {}
  }
}
