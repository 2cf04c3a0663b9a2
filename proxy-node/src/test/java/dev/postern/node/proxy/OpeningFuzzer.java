package dev.postern.node.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;

/** The first bytes of a connection. */
public final class OpeningFuzzer {
  private OpeningFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String sent = new String(input, ISO_8859_1);
    Fuzz.watch(() -> assertThat(open(Fuzz.pieces(sent))).isEqualTo(open(List.of(sent))));
  }

  /** Its protocol and server name, as far as they were told. */
  private static List<Object> open(List<String> pieces) {
    var told = new ArrayList<Object>();
    var channel = new EmbeddedChannel();
    channel
        .pipeline()
        .addLast(
            new Sniffer(protocol -> {
              told.add(protocol);
              if (protocol == Sniffer.Protocol.TLS) {
                channel.pipeline().addLast(new HelloReader(told::add));
              }
            }));
    Fuzz.send(pieces, channel);
    if (channel.isOpen() && channel.pipeline().first() == null) {
      var passed = new StringBuilder();
      for (ByteBuf next; (next = channel.readInbound()) != null; ) {
        passed.append(Fuzz.take(next));
      }
      assertThat(passed.toString()).isEqualTo(String.join("", pieces));
    }
    channel.finishAndReleaseAll();
    return told;
  }
}
