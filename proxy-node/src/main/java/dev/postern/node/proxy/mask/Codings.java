package dev.postern.node.proxy.mask;

import static dev.postern.policy.InvalidInput.quote;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The encodings that a reply may come in, and the stage that can check each. */
public final class Codings {
  private static final AsciiString GRPC_ACCEPT_ENCODING =
      AsciiString.cached("grpc-accept-encoding");
  private static final AsciiString GRPC_ENCODING = AsciiString.cached("grpc-encoding");
  private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();
  private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=[^;,]*");
  private static final Pattern GZIP = Pattern.compile("(?i)gzip(\\s*;\\s*q=(1|0\\.0*[1-9]).*)?");
  private static final Pattern SMALL = Pattern.compile("(?i)(gzip|deflate|identity)\\s*(;.*)?");
  private static final Pattern READABLE =
      Pattern.compile("(?i)(gzip|deflate|identity|br|zstd)\\s*(;.*)?");

  /** What people store as an object's encoding when it has none. */
  private static final Set<String> NONE =
      Set.of("identity", "aws-chunked", "none", "utf-8", "utf8", "binary");

  /** What a brotli or zstd window takes of a sandbox's budget. */
  private static final int WINDOW_BYTES = 4 << 20;

  private Codings() {}

  /**
   * Takes from a request whatever would ask for a reply that we can't read. gzip is preferred,
   * since the others take megabytes for each reply.
   */
  public static void restrict(HttpHeaders request) {
    request.remove(HttpHeaderNames.ACCEPT_CHARSET).remove(HttpHeaderNames.SEC_WEBSOCKET_EXTENSIONS);
    if (request.contains(GRPC_ACCEPT_ENCODING)) {
      request.set(GRPC_ACCEPT_ENCODING, "identity,gzip");
    }
    if (request.contains(HttpHeaderNames.ACCEPT)) {
      String types = String.join(", ", request.getAll(HttpHeaderNames.ACCEPT));
      if (types.indexOf(';') >= 0 && CHARSET.matcher(types).find()) {
        request.set(HttpHeaderNames.ACCEPT, CHARSET.matcher(types).replaceAll(""));
      }
    }
    if (request.contains(HttpHeaderNames.ACCEPT_ENCODING)) {
      List<String> offered = tokens(request, HttpHeaderNames.ACCEPT_ENCODING);
      Pattern kept = offered.stream().anyMatch(GZIP.asMatchPredicate()) ? SMALL : READABLE;
      List<String> left = offered.stream().filter(kept.asMatchPredicate()).toList();
      if (left.size() < offered.size()) {
        request.set(
            HttpHeaderNames.ACCEPT_ENCODING, left.isEmpty() ? "identity" : String.join(", ", left));
      }
    }
  }

  /** It may change the head, to say that the body now comes decoded. Throws {@link Refused}. */
  static Stage stageFor(
      HttpResponse head, Needles needles, Budget.Share budget, Consumer<ByteBuf> out) {
    HttpHeaders headers = head.headers();
    if (headers.contains(GRPC_ENCODING) && !headers.contains(GRPC_ENCODING, "identity", true)) {
      return new Packed(needles, Units.GRPC_MESSAGES, grpc(headers), budget, out);
    }
    // A slice of a compressed file can't be decoded, and its text is not in it.
    if (!headers.contains(CONTENT_ENCODING) || head.status().code() == 206) {
      return new Masker(needles, out);
    }
    String coding =
        tokens(headers, CONTENT_ENCODING).stream()
            .map(Ascii::toLowerCase)
            .filter(name -> !NONE.contains(name))
            .collect(Collectors.joining(", "));
    if (coding.isEmpty()) {
      return new Masker(needles, out);
    }
    Decoder decoder = decoder(coding, budget);
    if (head.status().code() >= 400 && !coding.equals("zstd")) {
      headers.remove(CONTENT_ENCODING).remove(CONTENT_LENGTH);
      return new Unpacked(decoder, new Masker(needles, out));
    }
    return new Packed(
        needles, coding.equals("zstd") ? Units.zstd() : Units.BYTES, decoder, budget, out);
  }

  private static Decoder decoder(String coding, Budget.Share budget) {
    return switch (coding) {
      case "gzip", "x-gzip" -> new Decoder.Zlib(true);
      case "deflate" -> new Decoder.Zlib(false);
      case "br" -> charged(Decoder.Brotli::new, budget);
      case "zstd" -> charged(Decoder.Zstd::new, budget);
      default -> throw unreadable(coding);
    };
  }

  private static Decoder charged(Supplier<Decoder> kind, Budget.Share budget) {
    Refused.ifPresent(budget.take(WINDOW_BYTES));
    Decoder decoder = kind.get();
    return new Decoder() {
      @Override
      public void decode(ByteBuf bytes, Consumer<ByteBuf> out) {
        decoder.decode(bytes, out);
      }

      @Override
      public void close() {
        decoder.close();
        budget.giveBack(WINDOW_BYTES);
      }
    };
  }

  /** Each message says whether it is compressed. */
  private static Decoder grpc(HttpHeaders headers) {
    String coding = String.join(", ", headers.getAll(GRPC_ENCODING));
    if (!coding.equals("gzip") || headers.contains(CONTENT_ENCODING)) {
      throw unreadable(coding);
    }
    Decoder gzip = new Decoder.Zlib(true);
    return new Decoder() {
      @Override
      public void decode(ByteBuf message, Consumer<ByteBuf> out) {
        if ((message.getByte(0) & 1) == 0) {
          out.accept(message.copy());
        } else {
          gzip.decode(message.slice(5, message.readableBytes() - 5), out);
        }
      }

      @Override
      public void close() {
        gzip.close();
      }
    };
  }

  private static Refused unreadable(String coding) {
    return Screen.withheld("its encoding, " + quote(coding) + ", can't be checked for secrets");
  }

  private static List<String> tokens(HttpHeaders headers, AsciiString name) {
    return LIST.splitToList(String.join(",", headers.getAll(name)));
  }
}
