package dev.postern.node.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SnifferTest {
  private static Optional<Sniffer.Protocol> identify(String bytes) {
    return Sniffer.identify(Unpooled.wrappedBuffer(bytes.getBytes(ISO_8859_1)));
  }

  @Test
  void eachProtocolIsKnownByItsFirstBytes() {
    assertThat(identify("\u0016")).contains(Sniffer.Protocol.TLS);
    assertThat(identify("GE")).isEmpty();
    assertThat(identify("\r\nget /")).contains(Sniffer.Protocol.HTTP_1);
    assertThat(identify("GET HTTP://a.test/")).contains(Sniffer.Protocol.HTTP_1);
    assertThat(identify(" ".repeat(64))).contains(Sniffer.Protocol.HTTP_1);
    assertThat(identify("PRI * HTTP/2.0")).contains(Sniffer.Protocol.HTTP_2);
    assertThat(identify("SSH-2.0")).contains(Sniffer.Protocol.OTHER);
  }

  @Property(seed = "1")
  void howTheBytesAreCutNeverChangesTheAnswer(@ForAll("openings") String bytes) {
    for (int cut = 1; cut < bytes.length(); cut++) {
      assertThat(identify(bytes.substring(0, cut))).isIn(Optional.empty(), identify(bytes));
    }
  }

  @Provide
  Arbitrary<String> openings() {
    return Arbitraries.of("GET", "PRI", " ", "/", "*", "http:", " HTTP/2.0", "\r\n", "2", "\u0016")
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }
}
