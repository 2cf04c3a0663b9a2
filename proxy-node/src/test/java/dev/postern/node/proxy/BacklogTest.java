package dev.postern.node.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BacklogTest {
  @Test
  void theConnectionsThatHoldTheMostGoFirst() {
    List<Channel> flowing = Stream.<Channel>generate(EmbeddedChannel::new).limit(100).toList();
    List<Channel> stalled = Stream.<Channel>generate(EmbeddedChannel::new).limit(200).toList();
    stalled.forEach(channel -> channel.config().setAutoRead(false));

    assertThat(Backlog.excess(Stream.concat(stalled.stream(), flowing.stream())))
        .hasSize(200 - 41)
        .isSubsetOf(stalled);
    assertThat(Backlog.excess(stalled.stream().limit(51))).isEmpty();
  }
}
