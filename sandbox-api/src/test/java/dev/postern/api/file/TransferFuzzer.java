package dev.postern.api.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.postern.api.Fuzz;
import dev.postern.proto.FileFacts;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A file call: its query | If-None-Match | If-Range | Range | Content-Type | an upload's body. */
public final class TransferFuzzer {
  private static final String HEAD = "--bound\r\nContent-Disposition: form-data; name=file\r\n\r\n";

  private TransferFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 6);
    var request = Reflection.newProxy(HttpServerRequest.class, (_, _, _) -> fields.getFirst());
    Fuzz.accepted(() -> PathParameter.of(request))
        .ifPresent(path -> assertThat(path.toByteArray()).isNotEmpty().doesNotContain(0));

    long number = ByteBuffer.wrap(Arrays.copyOf(input, Long.BYTES)).getLong();
    var file = FileFacts.newBuilder().setModifiedSeconds(number).build();
    assertThat(Timestamps.lastModified(file)).hasSameSizeAs("Thu, 01 Jan 1970 00:00:00 GMT");
    for (long size : new long[] {0, 10, number & Long.MAX_VALUE}) {
      if (Selection.of(fields.get(1), fields.get(2), fields.get(3), "\"v1\"", size)
          instanceof Selection.Part part) {
        assertThat(part.offset()).isBetween(0L, size - 1);
        assertThat(part.length()).isBetween(1L, size - part.offset());
      }
    }

    String sent = fields.get(5);
    int step = 1 + sent.length() % 13;
    var _ = upload(fields.get(4), sent, step);
    if (!sent.contains("--bound")) {
      assertThat(
              upload(
                  "multipart/form-data; boundary=bound", HEAD + sent + "\r\n--bound--\r\n", step))
          .contains(ByteString.copyFrom(sent, ISO_8859_1));
    }
  }

  private static Optional<ByteString> upload(String type, String body, int step) {
    var trickle =
        new ByteArrayInputStream(body.getBytes(ISO_8859_1)) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            return super.read(buffer, offset, Math.min(length, step));
          }
        };
    return Fuzz.accepted(() -> {
      var part = new FilePart(trickle, type);
      ByteString content = ByteString.EMPTY;
      for (ByteString next = part.next(); !next.isEmpty(); next = part.next()) {
        content = content.concat(next);
      }
      return content;
    });
  }
}
