package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.upstream.Budget;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadMeterTest implements Leg.Listener {
  private final Budget.Share budget = Budget.ofBodies(4 << 20).new Share();
  private final List<String> heard = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "'a: b', 990, head",
    "'a: b', 1001, BROKEN",
    "' folded', 990, head",
    "' ', 120000, BROKEN"
  })
  void aHeadHasAThousandLines(String line, int count, String outcome) {
    EmbeddedChannel origin = awaitingReply();

    arrive(origin, "HTTP/1.1 200 OK\r\nfirst: line\r\n" + (line + "\r\n").repeat(count) + "\r\n");

    assertThat(heard).first().isEqualTo(outcome);
    origin.finishAndReleaseAll();
    assertThat(budget.held()).isZero();
  }

  @Test
  void unfinishedHeadsTakeFromTheBudgetAndABodyDoesNot() {
    EmbeddedChannel download = awaitingReply();
    arrive(
        download,
        "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"
            + ("2000\r\n" + "\n".repeat(0x2000) + "\r\n").repeat(600));
    assertThat(budget.held()).isZero();

    List<EmbeddedChannel> stalled = Stream.generate(this::awaitingReply).limit(5).toList();
    stalled.forEach(
        origin -> arrive(origin, "HTTP/1.1 200 OK\r\nlong: " + "x".repeat(100_000) + "\r\n"));

    assertThat(stalled).map(Channel::isOpen).containsExactly(true, true, true, false, false);
    assertThat(download.isOpen()).isTrue();
    Stream.concat(Stream.of(download), stalled.stream())
        .forEach(EmbeddedChannel::finishAndReleaseAll);
    assertThat(budget.held()).isZero();
  }

  @Test
  void anOrdinaryReplyPassesThoughTheBudgetIsSpent() {
    budget.overdraw(1 << 20);
    EmbeddedChannel origin = awaitingReply();

    arrive(
        origin,
        "HTTP/1.1 204 OK\r\n"
            + "x-header: some value of an ordinary length\r\n".repeat(50)
            + "\r\n");

    assertThat(heard).containsExactly("head", "chunk");
    origin.finishAndReleaseAll();
  }

  @Test
  void whatFollowsASwitchIsPassedOnAndIsNoHead() {
    EmbeddedChannel origin = awaitingReply();

    arrive(origin, "HTTP/1.1 101 OK\r\nupgrade: websocket\r\n\r\n");
    arrive(origin, "\n".repeat(100_000));

    assertThat(heard).startsWith("head", "chunk").doesNotContain("BROKEN");
    assertThat(budget.held()).isZero();
    origin.finishAndReleaseAll();
  }

  private EmbeddedChannel awaitingReply() {
    var origin = new EmbeddedChannel();
    Leg leg = new Http1Client(origin, budget, _ -> {});
    leg.listen(this);
    leg.write(new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
    return origin;
  }

  private static void arrive(EmbeddedChannel origin, String text) {
    origin.writeInbound(Unpooled.copiedBuffer(text, UTF_8));
  }

  @Override
  public void onPart(HttpObject part) {
    heard.add(part instanceof HttpContent ? "chunk" : "head");
    ReferenceCountUtil.release(part);
  }

  @Override
  public void onLost(Leg.Loss loss) {
    heard.add(loss.name());
  }
}
