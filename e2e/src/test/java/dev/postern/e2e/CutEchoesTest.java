package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.encoder.BrotliOutputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocketFrame;
import io.vertx.core.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies that are cut at random places, in each form and compression, through the live proxy. */
class CutEchoesTest extends EndToEnd {
  private static final List<String> CODINGS = List.of("identity", "gzip", "deflate", "br", "zstd");

  /** Each form escapes something in its middle. */
  private final String secret = "sk/" + UUID.randomUUID() + "+\"&=" + UUID.randomUUID();

  private final Box box = api.boxAuthorizedFor("api.test", secret);
  private final Random random = new Random(1);

  /** The empty one stands for a reply without the secret. */
  private final List<String> forms =
      List.of(
          "",
          secret,
          URLEncoder.encode(secret, UTF_8),
          Json.encode(secret),
          Base64.getEncoder().encodeToString(("x" + secret).getBytes(UTF_8)));

  private record Case(String coding, int status, String before, String form, String after) {
    String body() {
      return before + form + after;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--http1.1", "--http2"})
  void overHttp(String version) {
    var cases = new ArrayList<Case>();
    for (String coding : CODINGS) {
      for (String form : forms) {
        Stream.of(200, 200, 401)
            .forEach(status -> cases.add(new Case(coding, status, text(), form, text())));
      }
    }
    internet
        .https("api.test")
        .answer(request -> {
          Case reply = cases.get(Integer.parseInt(request.path().substring(1)));
          var response =
              request
                  .response()
                  .setStatusCode(reply.status)
                  .setChunked(true)
                  .putHeader("Content-Encoding", reply.coding);
          slowly(cut(compress(reply.coding, reply.body())), response::write)
              .onSuccess(_ -> response.end());
        });

    List<String> seen =
        box.run(
                "for i in {0..%d}; do curl -s --compressed %s https://api.test/$i; echo \" $?\"; done"
                    .formatted(cases.size() - 1, version))
            .stdout()
            .lines()
            .toList();

    assertThat(seen).hasSameSizeAs(cases);
    for (int i = 0; i < cases.size(); i++) {
      Case sent = cases.get(i);
      int cut = seen.get(i).lastIndexOf(' ');
      String body = seen.get(i).substring(0, cut);
      if (seen.get(i).endsWith(" 0") && !body.startsWith("the reply was withheld")) {
        assertWholeButMasked(sent, body);
      } else {
        assertThat(sent.form).as("only an echo ends a reply: %s", sent).isNotEmpty();
        assertThat(sent.coding).isNotEqualTo("identity");
        assertNoPartOf(sent.form, body);
      }
    }
  }

  @Test
  void overWebSocket() {
    List<Case> cases =
        IntStream.range(0, 40)
            .mapToObj(i -> new Case("", 101, text(), forms.get(i % forms.size()), text()))
            .toList();
    internet
        .https("api.test")
        .answer(request ->
            request
                .toWebSocket()
                .onSuccess(socket ->
                    socket.textMessageHandler(number -> {
                      List<Buffer> pieces =
                          cut(cases.get(Integer.parseInt(number)).body().getBytes(UTF_8));
                      socket.writeFrame(WebSocketFrame.binaryFrame(pieces.removeFirst(), false));
                      slowly(
                              pieces,
                              piece ->
                                  socket.writeFrame(WebSocketFrame.continuationFrame(piece, false)))
                          .onSuccess(_ ->
                              socket.writeFrame(
                                  WebSocketFrame.continuationFrame(Buffer.buffer(), true)));
                    })));

    String client =
        """
        python3 - <<'END'
        from websockets.sync.client import connect
        with connect('wss://api.test') as socket:
            for number in range(40):
                socket.send(str(number)); print(socket.recv().decode())
        END
        """;
    List<String> seen = box.run(TestTools.script(client)).output().lines().toList();

    assertThat(seen).hasSameSizeAs(cases);
    IntStream.range(0, cases.size()).forEach(i -> assertWholeButMasked(cases.get(i), seen.get(i)));
  }

  private static void assertWholeButMasked(Case sent, String body) {
    assertThat(body)
        .as("%s", sent)
        .startsWith(sent.before)
        .endsWith(sent.after)
        .hasSameSizeAs(sent.body());
    assertNoPartOf(sent.form, body);
  }

  private static void assertNoPartOf(String form, String body) {
    IntStream.rangeClosed(8, form.length())
        .forEach(end -> assertThat(body).doesNotContain(form.substring(end - 8, end)));
  }

  private String text() {
    return random
        .ints(1 + random.nextInt(60), 'G', 'Z')
        .mapToObj(Character::toString)
        .collect(joining());
  }

  private List<Buffer> cut(byte[] bytes) {
    int[] ends =
        IntStream.concat(random.ints(3, 0, bytes.length), IntStream.of(0, bytes.length))
            .sorted()
            .toArray();
    var pieces = new ArrayList<Buffer>();
    for (int i = 1; i < ends.length; i++) {
      pieces.add(Buffer.buffer(Arrays.copyOfRange(bytes, ends[i - 1], ends[i])));
    }
    return pieces;
  }

  /** So that the proxy reads each piece by itself. */
  private static Future<Void> slowly(List<Buffer> pieces, Function<Buffer, Future<Void>> write) {
    Vertx vertx = Vertx.currentContext().owner();
    Future<Void> done = Future.succeededFuture();
    for (Buffer piece : pieces) {
      done = done.compose(_ -> write.apply(piece)).compose(_ -> vertx.timer(2));
    }
    return done;
  }

  private static byte[] compress(String coding, String text) {
    Brotli4jLoader.ensureAvailability();
    return Unchecked.get(() -> {
      var bytes = new ByteArrayOutputStream();
      try (OutputStream out =
          switch (coding) {
            case "gzip" -> new GZIPOutputStream(bytes);
            case "deflate" -> new DeflaterOutputStream(bytes);
            case "br" -> new BrotliOutputStream(bytes);
            case "zstd" -> new ZstdOutputStream(bytes);
            default -> bytes;
          }) {
        out.write(text.getBytes(UTF_8));
      }
      return bytes.toByteArray();
    });
  }
}
