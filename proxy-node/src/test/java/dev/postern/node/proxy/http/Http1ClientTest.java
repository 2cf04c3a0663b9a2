package dev.postern.node.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Http1ClientTest {
  @ParameterizedTest
  @CsvSource({"1, false", "099, false", "200, true", "999, true", "1000, false"})
  void onlyAStatusOfThreeDigitsIsPassedOn(String status, boolean passedOn) {
    String reply = "HTTP/1.1 " + status + " Odd\r\nContent-Length: 2\r\n\r\nok";

    String heard =
        FuzzedPeers.reply(
            budget -> new Http1Client(new EmbeddedChannel(), budget, _ -> {}), List.of(reply));

    assertThat(heard).matches(passedOn ? status + " Odd.*ok" : "");
  }
}
