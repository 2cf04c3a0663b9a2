package dev.postern.node.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HelloReaderTest {
  private static final String IN_TWO_RECORDS =
      "\26\3\1\0\6\1\0\0\74\3\3"
          + "\26\3\1\0\72"
          + "r".repeat(32)
          + "\0\0\2\23\1\1\0\0\21\0\0\0\15\0\13\0\0\10api.test";

  @Test
  void aHelloInTwoRecordsGivesItsNameWhereverItIsCut() {
    for (int cut = 1; cut < IN_TWO_RECORDS.length(); cut++) {
      var names = new ArrayList<Optional<String>>();
      var channel = new EmbeddedChannel(new HelloReader(names::add));

      channel.writeInbound(Fuzz.buffer(IN_TWO_RECORDS.substring(0, cut)).ensureWritable(64));
      channel.writeInbound(Fuzz.buffer(IN_TWO_RECORDS.substring(cut)));
      channel.finishAndReleaseAll();

      assertThat(names).as("cut at %d", cut).containsExactly(Optional.of("api.test"));
    }
  }
}
