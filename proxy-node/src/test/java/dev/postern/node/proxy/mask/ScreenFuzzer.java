package dev.postern.node.proxy.mask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.aayushatharva.brotli4j.encoder.Encoder;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.postern.node.Fuzz;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Secret;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * A reply's status | a header's name | its value | damage | its body. With any damage, the body is
 * first compressed as the header says, and each pair of bytes is a place and the bits to flip
 * there.
 */
public final class ScreenFuzzer {
  private static final String SECRET = "sk-Zq7+pL/x9Kd3";
  private static final Needles NEEDLES = new Needles(List.of(Secret.of(SECRET)));
  private static final int MAX_DECODED_BYTES = 1 << 20;

  static {
    Brotli4jLoader.ensureAvailability();
  }

  private ScreenFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    List<String> fields = Fuzz.fields(input, 5);
    Integer status = Ints.tryParse(fields.get(0));
    if (status == null
        || (status < 200 && status != 101)
        || !fields.get(1).matches("[\\w-]+")
        || !fields.get(2).matches("[!-~][ -~]*")) {
      return;
    }
    String body =
        fields.get(3).isEmpty()
            ? fields.get(4)
            : damage(compress(fields.get(2), Fuzz.bytes(fields.get(4))), fields.get(3));
    Fuzz.watch(() -> {
      var whole = screen(status, fields.get(1), fields.get(2), List.of(body));
      var cut = screen(status, fields.get(1), fields.get(2), Fuzz.pieces(body));
      if (whole.isPresent() && cut.isPresent() && status < 400) {
        assertThat(cut).isEqualTo(whole);
      }
    });
  }

  /** What the sandbox got, unless the reply was ended. Either way, it can read no secret in it. */
  private static Optional<String> screen(
      int status, String name, String value, List<String> pieces) {
    var head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    head.headers().set(name, value);
    Budget.Share budget = Budget.ofBodies(1L << 30).new Share();
    var sandbox = new Sandbox(new StringBuilder());
    var screen = new Screen(NEEDLES, budget, new EmbeddedChannel().eventLoop(), sandbox);
    try {
      screen.onHead(head, true);
      pieces.forEach(piece -> screen.onChunk(new DefaultHttpContent(Fuzz.buffer(piece))));
      screen.onChunk(LastHttpContent.EMPTY_LAST_CONTENT);
      return Optional.of(sandbox.got.toString());
    } catch (Refused _) {
      return Optional.empty();
    } finally {
      screen.close();
      assertThat(budget.held()).isZero();
      assertThat(head + read(head, Fuzz.bytes(sandbox.got.toString()))).doesNotContain(SECRET);
    }
  }

  /** As far as a client can decode it. */
  private static String read(HttpResponse head, byte[] body) {
    var plain = new ByteArrayOutputStream();
    ByteBuf bytes = Unpooled.wrappedBuffer(body);
    try {
      if (head.status().code() == 101) {
        readFrames(bytes, plain);
      } else if (head.headers().contains("grpc-encoding", "gzip", false)) {
        while (bytes.isReadable()) {
          String coding = (bytes.readByte() & 1) == 1 ? "gzip" : "";
          decode(coding, ByteBufUtil.getBytes(bytes.readSlice(bytes.readInt())), plain);
          plain.write('\n');
        }
      } else {
        decode(
            head.status().code() == 206 ? "" : head.headers().get("content-encoding", ""),
            body,
            plain);
      }
    } catch (IOException | IndexOutOfBoundsException _) {
      // What came before still counts.
    }
    return plain.toString(ISO_8859_1);
  }

  private static void readFrames(ByteBuf bytes, OutputStream plain) throws IOException {
    while (bytes.isReadable()) {
      int flags = bytes.readByte();
      int small = bytes.readByte();
      long length =
          small == 126
              ? bytes.readUnsignedShort()
              : small == 127 ? bytes.readLong() & Long.MAX_VALUE : small;
      byte[] payload =
          ByteBufUtil.getBytes(bytes.readSlice((int) Math.min(length, bytes.readableBytes())));
      if ((flags & 0x08) != 0) {
        assertThat(new String(payload, ISO_8859_1)).doesNotContain(SECRET);
      } else {
        plain.write(flags < 0 ? Bytes.concat(payload, new byte[1]) : payload);
      }
    }
  }

  private static void decode(String coding, byte[] body, OutputStream plain) throws IOException {
    var packed = new ByteArrayInputStream(body);
    try (InputStream in =
        switch (coding) {
          case "gzip" -> new GZIPInputStream(packed);
          case "deflate" -> new InflaterInputStream(packed);
          case "br" -> new BrotliInputStream(packed);
          case "zstd" -> new ZstdInputStreamNoFinalizer(packed);
          default -> coding.isEmpty() ? packed : InputStream.nullInputStream();
        }) {
      ByteStreams.limit(in, MAX_DECODED_BYTES).transferTo(plain);
    }
  }

  private static byte[] compress(String coding, byte[] plain) throws IOException {
    if (coding.equals("zstd")) {
      return Zstd.compress(plain, 1);
    }
    if (coding.equals("br")) {
      return Encoder.compress(plain, new Encoder.Parameters().setQuality(1));
    }
    var packed = new ByteArrayOutputStream();
    try (var out =
        coding.equals("deflate")
            ? new DeflaterOutputStream(packed)
            : new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  private static String damage(byte[] bytes, String flips) {
    for (int i = 0; i + 1 < flips.length(); i += 2) {
      bytes[flips.charAt(i) % bytes.length] ^= (byte) flips.charAt(i + 1);
    }
    return new String(bytes, ISO_8859_1);
  }

  private record Sandbox(StringBuilder got) implements Screen.Client {
    @Override
    public void write(HttpObject part) {
      got.append(Fuzz.take(((HttpContent) part).content()));
    }

    @Override
    public void flush() {}

    @Override
    public boolean isWritable() {
      return true;
    }
  }
}
