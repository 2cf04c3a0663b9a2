package dev.postern.node.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import dev.postern.node.proxy.upstream.Budget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2FrameWriter;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameWriter;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against frames that no ordinary server can be made to send at the right moment. */
class Http2ClientTest implements Leg.Listener {
  private static final int STREAM = 3;

  private final EmbeddedChannel socket = new EmbeddedChannel();
  private final EmbeddedChannel origin = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
  private final ChannelHandlerContext wire = origin.pipeline().firstContext();
  private final Http2FrameWriter frames = new DefaultHttp2FrameWriter();
  private final List<String> heard = new ArrayList<>();
  private Leg leg;

  @BeforeEach
  void connect() {
    Future<Http2Origin> ready = Http2Origin.on(socket, Budget.ofBodies(1 << 30).new Share(), true);
    frames.writeSettings(wire, new Http2Settings(), wire.newPromise());
    arrive();
    leg = ready.getNow().openStream();
    leg.listen(this);
  }

  @AfterEach
  void close() {
    socket.finishAndReleaseAll();
  }

  @Test
  void anInterimReplyThatEndsTheStreamIsABrokenOne() {
    request(0);
    reply("103", true);
    arrive();

    assertThat(heard).containsExactly("BROKEN");
  }

  @Test
  void aReplyThatEndsWithoutTheBodyThatItDeclaresIsABrokenOne() {
    request(0);
    frames.writeHeaders(
        wire,
        STREAM,
        new DefaultHttp2Headers().status("200").setInt("content-length", 9),
        0,
        true,
        wire.newPromise());
    arrive();

    assertThat(heard).containsExactly("BROKEN");
  }

  @Test
  void aReplyThatIsWholeCountsThoughTheSameReadBreaksTheConnection() {
    request(0);
    reply("200", false);
    frames.writeHeaders(
        wire, STREAM, new DefaultHttp2Headers().set("checksum", "a"), 0, true, wire.newPromise());
    frames.writeData(wire, 99, Unpooled.EMPTY_BUFFER, 0, false, wire.newPromise());
    origin.flush();

    socket.writeInbound(Unpooled.wrappedBuffer(origin.outboundMessages().toArray(ByteBuf[]::new)));
    socket.runPendingTasks();

    assertThat(socket.isOpen()).isFalse();
    assertThat(heard).containsExactly("head", "end");
  }

  @Test
  void aRefusalCountsThoughMostOfTheBodyStillWaitsForTheWindow() {
    request(200_000);
    frames.writeRstStream(wire, STREAM, Http2Error.REFUSED_STREAM.code(), wire.newPromise());
    arrive();

    assertThat(heard).containsExactly("UNPROCESSED");
  }

  @Test
  void aReaderThatHasPausedGetsWhatCameBeforeAResetAndThenTheLoss() {
    request(0);
    leg.setReading(false);
    reply("200", false);
    frames.writeData(
        wire, STREAM, Unpooled.wrappedBuffer(new byte[7]), 0, false, wire.newPromise());
    frames.writeRstStream(wire, STREAM, Http2Error.INTERNAL_ERROR.code(), wire.newPromise());
    arrive();
    assertThat(heard).containsExactly("head");

    leg.setReading(true);
    socket.runPendingTasks();

    assertThat(heard).containsExactly("head", "7 bytes", "BROKEN");
  }

  @Test
  void aStatusBelowOneHundredIsABrokenReply() {
    request(0);
    reply("099", false);
    arrive();

    assertThat(heard).containsExactly("BROKEN");
  }

  @Test
  void aStreamThatTheOriginOpensEndsTheConnectionAsItsFault() {
    request(0);
    frames.writeHeaders(
        wire, 2, new DefaultHttp2Headers().status("200"), 0, true, wire.newPromise());
    arrive();

    ByteBuf sent = Unpooled.buffer();
    socket.outboundMessages().forEach(bytes -> sent.writeBytes((ByteBuf) bytes));
    // A GOAWAY with PROTOCOL_ERROR.
    assertThat(Fuzz.take(sent)).contains("\0\0\0\1an origin can't open streams");
    assertThat(heard).containsExactly("BROKEN");
  }

  private void request(int bodyBytes) {
    var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/");
    head.headers().set("host", "api.test").setInt("content-length", bodyBytes);
    leg.write(head);
    leg.write(new DefaultLastHttpContent(Unpooled.wrappedBuffer(new byte[bodyBytes])));
    leg.flush();
    socket.runPendingTasks();
  }

  private void reply(String status, boolean last) {
    frames.writeHeaders(
        wire, STREAM, new DefaultHttp2Headers().status(status), 0, last, wire.newPromise());
  }

  private void arrive() {
    origin.flush();
    while (!origin.outboundMessages().isEmpty()) {
      socket.writeInbound(origin.<Object>readOutbound());
    }
  }

  @Override
  public void onPart(HttpObject part) {
    if (part instanceof HttpContent chunk) {
      heard.add(
          chunk instanceof LastHttpContent ? "end" : chunk.content().readableBytes() + " bytes");
      chunk.release();
    } else {
      heard.add("head");
    }
  }

  @Override
  public void onLost(Leg.Loss loss) {
    heard.add(loss.name());
    leg.release();
  }
}
