package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.policy.Policy;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class InboundTest {
  private static final Destination HOST = Destination.parse("api.test", 443);

  @Property(seed = "1", tries = 3_000)
  void whatGoesUpstreamIsOneRequestForThePathAndHostThatWereJudged(
      @ForAll("targets") String target, @ForAll("headerLines") List<String> lines) {
    String sent =
        "POST " + target + " HTTP/1.1\r\nHost: api.test\r\n" + String.join("", lines) + "\r\n";
    HttpRequest head = decode(Unpooled.copiedBuffer(sent, ISO_8859_1));
    Inbound request;
    try {
      request = Inbound.read(head, HOST, true);
    } catch (Refused expected) {
      return;
    }
    var forward = new Decision.Forward<>(Policy.ownCall(HOST), true, null, null);
    var origin = new EmbeddedChannel();
    new Http1Client(origin, FuzzedPeers.newBudget(), _ -> {}).write(request.outbound(forward));

    origin.flush();
    HttpRequest received = decode(origin.readOutbound());
    assertThat(received.decoderResult().isSuccess()).isTrue();
    assertThat(received.uri()).isEqualTo(request.target()).matches("(?s)/.*|\\*");
    assertThat(received.headers().getAll("host")).containsExactly(request.authority());
    assertThat(received.headers().getAll("content-length"))
        .isEqualTo(head.headers().getAll("content-length"));
    assertThat(HttpUtil.isTransferEncodingChunked(received))
        .isEqualTo(HttpUtil.isTransferEncodingChunked(head));
    assertThat(received.headers().names())
        .noneMatch(name -> name.matches("(?i)connection|upgrade"));
  }

  private static HttpRequest decode(ByteBuf bytes) {
    var channel = new EmbeddedChannel(new HttpRequestDecoder(Http1Leg.limits()));
    channel.writeInbound(bytes);
    HttpRequest head = channel.readInbound();
    ReferenceCountUtil.release(head);
    channel.finishAndReleaseAll();
    return head;
  }

  @Provide
  Arbitrary<String> targets() {
    return Arbitraries.of(
            "/",
            "/a",
            "?",
            "*",
            "https://api.test",
            "HTTP://other.test",
            "\u00e9",
            "%2F",
            "\t",
            "\0")
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<List<String>> headerLines() {
    return Arbitraries.of(
            "Content-Length: 5\r\n",
            "Transfer-Encoding: chunked\r\n",
            "transfer-encoding: gzip\r\n",
            "Host: other.test\r\n",
            "Upgrade: h2c\r\n",
            "Connection: content-length, host\r\n",
            "Connection: Transfer-Encoding\r\n",
            "Connection: connection, x\r\n",
            " folded\r\n",
            "X: y\r\n")
        .list()
        .ofMaxSize(3);
  }
}
