package dev.postern.node.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.postern.node.Fuzz;
import java.util.ArrayList;

/** What a command prints. */
public final class TextFuzzer {
  private TextFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    var text = new Text();
    var parts = new ArrayList<ByteString>();
    for (String piece : Fuzz.pieces(new String(input, ISO_8859_1))) {
      parts.add(text.add(ByteString.copyFrom(piece, ISO_8859_1)));
    }
    parts.add(text.finish());
    assertThat(parts).allMatch(ByteString::isValidUtf8);
    assertThat(ByteString.copyFrom(parts).toStringUtf8()).isEqualTo(new String(input, UTF_8));
  }
}
