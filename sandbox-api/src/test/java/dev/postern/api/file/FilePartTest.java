package dev.postern.api.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.postern.api.http.ApiError;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilePartTest {
  private static final String TYPE = "multipart/form-data; boundary=edge";
  private static final String START =
      "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"é\"\r\n";
  private static final String END = "\r\n--edge--\r\n";

  @Provide
  Arbitrary<String> nearBoundaries() {
    return Arbitraries.of(
            "\r", "\n", "\r\n", "--", "--edg", "\r\n--edg", "\0", "ÿ", "x".repeat(4_000))
        .list()
        .ofMaxSize(12)
        .map(pieces -> String.join("", pieces));
  }

  @Property(seed = "1")
  void anyContentArrivesAsItWasSent(
      @ForAll("nearBoundaries") String content, @ForAll @IntRange(min = 1, max = 9_000) int step) {
    assertThat(read(START + "\r\n" + content + END, TYPE, step)).isEqualTo(content);
  }

  @Property(seed = "1")
  void aBodyCutBeforeItsLastBoundaryEndsNeverPassesForWhole(
      @ForAll("nearBoundaries") String content, @ForAll @IntRange(min = 3, max = 120) int missing) {
    String body = START + "\r\n" + content + END;

    assertThatThrownBy(
            () -> read(body.substring(0, Math.max(0, body.length() - missing)), TYPE, 100))
        .isInstanceOf(ApiError.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"message/rfc822", "multipart/related; boundary=a", "text/plain; charset=x"})
  void theFilesOwnTypeChangesNothing(String type) {
    String content = "Subject: a\r\n\r\n--a\r\n\r\nb\r\n--a--\r\n";

    assertThat(read(START + "Content-Type: " + type + "\r\n\r\n" + content + END, TYPE, 100))
        .isEqualTo(content);
  }

  @Test
  void anythingButOnePartNamedFileIsRefused() {
    String part = START + "\r\na";
    for (String body :
        List.of(
            part + "\r\n" + part + END, part.replace("\"file\"", "other") + END, "--edge--\r\n")) {
      assertThatThrownBy(() -> read(body, TYPE, 100)).hasMessageContaining("multipart/form-data");
    }
    for (String type :
        Arrays.asList(
            null, "", "application/octet-stream", "multipart/form-data", "message/rfc822")) {
      assertThatThrownBy(() -> read(part + END, type, 100))
          .hasMessageContaining("one part, named 'file'");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"multi\rpart/form-data; boundary=edge", TYPE + "\r", TYPE + "\n"})
  void aTypeWithALineBreakIsRefused(String type) {
    assertThatThrownBy(() -> read(START + "\r\n" + END, type, 100)).isInstanceOf(ApiError.class);
  }

  private static String read(String body, String type, int step) {
    var trickle =
        new ByteArrayInputStream(body.getBytes(ISO_8859_1)) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            return super.read(buffer, offset, Math.min(length, step));
          }
        };
    var part = new FilePart(trickle, type);
    ByteString content = ByteString.EMPTY;
    for (ByteString next = part.next(); !next.isEmpty(); next = part.next()) {
      content = content.concat(next);
    }
    return content.toString(ISO_8859_1);
  }
}
