package dev.postern.node.proxy.mask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.encoder.BrotliOutputStream;
import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Secret;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScreenTest {
  private static final String SECRET = "sk-Zq7+pL/x9 &Kd3=mW82vB";
  private static final Needles NEEDLES =
      new Needles(List.of(Secret.of(SECRET), Secret.of("eightchr")));

  /** As independent encoders write it. */
  private static final List<String> ECHOES =
      List.of(
          SECRET,
          "eightchr",
          URLEncoder.encode(SECRET, UTF_8),
          URLEncoder.encode(SECRET, UTF_8).replace("+", "%20"),
          SECRET.replace("/", "\\/"),
          "sk-Zq7+pL/x9 \\u0026Kd3\\u003dmW82vB",
          Base64.getEncoder().encodeToString(SECRET.getBytes(UTF_8)),
          Base64.getEncoder().encodeToString(("Bearer " + SECRET + "!").getBytes(UTF_8)),
          Base64.getUrlEncoder().encodeToString(("u:" + SECRET).getBytes(UTF_8)));

  /** One reply through a screen. */
  private static final class Run implements Screen.Client {
    final EmbeddedChannel clock = new EmbeddedChannel();
    final Budget.Share budget = Budget.ofBodies(1L << 30).new Share();
    final Screen screen = new Screen(NEEDLES, budget, clock.eventLoop(), this);
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    final HttpResponse head;
    String refusal = "";
    boolean writable = true;

    Run(int status, String... header) {
      head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
      if (header.length > 0) {
        head.headers().set(header[0], header[1]);
      }
      screen.onHead(head, true);
    }

    Run send(String text) {
      screen.onChunk(new DefaultHttpContent(Unpooled.copiedBuffer(text, ISO_8859_1)));
      screen.onBatchEnd();
      return this;
    }

    Run sendAll(byte[] body, List<Integer> cuts) {
      try {
        for (int at = 0, next = 0; at < body.length; next++) {
          int length = Math.min(cuts.get(next % cuts.size()), body.length - at);
          screen.onChunk(new DefaultHttpContent(Unpooled.copiedBuffer(body, at, length)));
          at += length;
        }
        screen.onChunk(LastHttpContent.EMPTY_LAST_CONTENT);
      } catch (Refused e) {
        refusal = e.getMessage();
      }
      screen.close();
      assertThat(budget.held()).isZero();
      return this;
    }

    String text() {
      return received.toString(ISO_8859_1);
    }

    void pause() throws InterruptedException {
      Thread.sleep(120);
      clock.runScheduledPendingTasks();
    }

    @Override
    public void write(HttpObject part) {
      received.writeBytes(ByteBufUtil.getBytes(((HttpContent) part).content()));
      ReferenceCountUtil.release(part);
    }

    @Override
    public void flush() {}

    @Override
    public boolean isWritable() {
      return writable;
    }
  }

  @Property(seed = "1")
  void anEchoIsMaskedInEveryFormWhereverItIsCutAndTheRestIsKept(
      @ForAll("noise") String before,
      @ForAll("echoes") String echo,
      @ForAll("noise") String after,
      @ForAll("cuts") List<Integer> cuts) {
    String seen = new Run(200).sendAll((before + echo + after).getBytes(ISO_8859_1), cuts).text();

    assertThat(seen)
        .hasSize(before.length() + echo.length() + after.length())
        .startsWith(before)
        .endsWith(after);
    assertThat(seen.chars().filter(c -> c == '*').count())
        .isGreaterThanOrEqualTo(Math.min(echo.length(), SECRET.length()));
  }

  @Property(seed = "1", tries = 400)
  void aReplyWithNoSecretComesByteForByte(
      @ForAll("noise") String text,
      @ForAll("codings") String coding,
      @ForAll("cuts") List<Integer> cuts)
      throws IOException {
    byte[] body = compress(coding, text, text);

    Run run = new Run(200, "Content-Encoding", coding).sendAll(body, cuts);

    assertThat(run.refusal).isEmpty();
    assertThat(run.received.toByteArray()).isEqualTo(body);
  }

  @Property(seed = "1", tries = 400)
  void aCompressedEchoEndsTheReplyBeforeAnyOfItIsSent(
      @ForAll("noise") String before,
      @ForAll("codings") String coding,
      @ForAll("cuts") List<Integer> cuts,
      @ForAll @IntRange(max = 20) int split)
      throws IOException {
    Assume.that(!coding.equals("identity"));
    byte[] clean = compress(coding, before + "\n");

    Run run =
        new Run(200, "Content-Encoding", coding)
            .sendAll(
                compress(
                    coding, before + "\n", SECRET.substring(0, split), SECRET.substring(split)),
                cuts);

    assertThat(run.refusal).contains("holds a credential");
    assertThat(run.text()).doesNotContain("sk-Zq");
    assertThat(run.received.size())
        .as("no more than the first line and the heads of what follows")
        .isLessThan(clean.length + 16);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "deflate", "br"})
  void aCompressedErrorComesDecodedAndMasked(String coding) throws IOException {
    Run run =
        new Run(401, "Content-Encoding", coding)
            .sendAll(compress(coding, "bad key: " + SECRET), List.of(7));

    assertThat(run.text()).isEqualTo("bad key: " + "*".repeat(SECRET.length()));
    assertThat(run.head.headers().contains("Content-Encoding")).isFalse();
  }

  @Test
  void whatCannotBeCheckedIsWithheld() throws IOException {
    assertThatThrownBy(() -> new Run(200, "Content-Encoding", "gzip, br"))
        .hasMessageContaining("can't be checked");
    assertThat(
            new Run(200, "Content-Encoding", "gzip")
                .sendAll(SECRET.getBytes(UTF_8), List.of(99))
                .refusal)
        .contains("broken");
    String[] endless = Collections.nCopies(200, "\0".repeat(1 << 20)).toArray(String[]::new);
    assertThat(
            new Run(200, "Content-Encoding", "zstd")
                .sendAll(compress("zstd", endless), List.of(9_999))
                .refusal)
        .contains("expands");
  }

  @Test
  void aCompressedGrpcMessageIsChecked() throws IOException {
    byte[] clean =
        Bytes.concat(
            grpc(1, compress("gzip", "one")),
            grpc(0, "two".getBytes(UTF_8)),
            grpc(1, compress("gzip", "three")));

    assertThat(
            new Run(200, "grpc-encoding", "gzip").sendAll(clean, List.of(3)).received.toByteArray())
        .isEqualTo(clean);
    assertThat(
            new Run(200, "grpc-encoding", "gzip")
                .sendAll(Bytes.concat(clean, grpc(1, compress("gzip", SECRET))), List.of(3))
                .refusal)
        .contains("holds a credential");
  }

  @Property(seed = "1")
  void aWebSocketMessageIsMaskedAcrossFramesAndPings(
      @ForAll @IntRange(max = 24) int split,
      @ForAll @IntRange(max = 200) int padding,
      @ForAll("cuts") List<Integer> cuts) {
    Function<String, byte[]> frames =
        text ->
            Bytes.concat(
                frame(0x01, "x".repeat(padding) + text.substring(0, split)),
                frame(0x89, text),
                frame(0x00, ""),
                frame(0x80, text.substring(split)),
                frame(0x81, "next"));

    assertThat(new Run(101).sendAll(frames.apply(SECRET), cuts).received.toByteArray())
        .isEqualTo(frames.apply("*".repeat(SECRET.length())));
  }

  @Test
  void whatIsHeldBackDoesNotDependOnTheSecretAndAWholeEventIsNot() {
    assertThat(new Run(200).send("data: 1\n\n").text()).isEqualTo("data: 1\n\n");
    assertThat(new Run(200).send("\nsk-Zq7").text())
        .isEqualTo(new Run(200).send("\nno-way").text())
        .isEqualTo("\n");
    assertThat(new Run(200, "Content-Type", "application/grpc").send("\0\0\0\0\2hi").text())
        .endsWith("hi");
  }

  @Test
  void silenceLetsTheRestGoUnlessTheSandboxCausesIt() throws InterruptedException {
    Run run = new Run(200).send(SECRET.substring(0, 5));
    run.writable = false;
    run.pause();
    assertThat(run.text()).isEmpty();

    run.writable = true;
    run.pause();
    assertThat(run.text()).isEqualTo("sk-Zq");
    assertThat(run.send(SECRET.substring(5) + "\n").text())
        .isEqualTo("sk-Zq" + "*".repeat(SECRET.length() - 5) + "\n");
  }

  @Test
  void headersAreMaskedAndRequestsAskOnlyForWhatCanBeRead() {
    assertThat(new Run(302, "Location", "/?key=" + ECHOES.get(2)).head.headers().get("Location"))
        .matches("/\\?key=\\*+");

    HttpHeaders request =
        new DefaultHttpHeaders()
            .set("Accept-Encoding", "compress, GZIP;q=0.5, br, *")
            .set("Accept", "text/plain; charset=utf-16")
            .set("Accept-Charset", "utf-16")
            .set("Sec-WebSocket-Extensions", "permessage-deflate");
    Codings.restrict(request);
    assertThat(request.entries())
        .map(Map.Entry::getValue)
        .containsExactlyInAnyOrder("GZIP;q=0.5", "text/plain");
  }

  /** Flushed after each part. */
  private static byte[] compress(String coding, String... parts) throws IOException {
    Brotli4jLoader.ensureAvailability();
    var bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (coding) {
          case "gzip" -> new GZIPOutputStream(bytes, true);
          case "deflate" -> new DeflaterOutputStream(bytes, true);
          case "br" -> new BrotliOutputStream(bytes);
          case "zstd" -> new ZstdOutputStream(bytes).setChecksum(true);
          default -> bytes;
        }) {
      for (String part : parts) {
        out.write(part.getBytes(ISO_8859_1));
        out.flush();
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] grpc(int flag, byte[] message) {
    return Bytes.concat(new byte[] {(byte) flag}, Ints.toByteArray(message.length), message);
  }

  private static byte[] frame(int first, String text) {
    int length = text.length();
    byte[] head =
        length < 126
            ? new byte[] {(byte) first, (byte) length}
            : new byte[] {(byte) first, 126, (byte) (length >> 8), (byte) length};
    return Bytes.concat(head, text.getBytes(ISO_8859_1));
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.of("sk-", "word ", "\n", "\0\u00ff", "eightch", "=mW82vB.", "x".repeat(90))
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<String> echoes() {
    return Arbitraries.of(ECHOES);
  }

  @Provide
  Arbitrary<String> codings() {
    return Arbitraries.of("identity", "gzip", "deflate", "br", "zstd");
  }

  @Provide
  Arbitrary<List<Integer>> cuts() {
    return Arbitraries.integers().between(1, 120).list().ofMinSize(1).ofMaxSize(5);
  }
}
