package dev.postern.node.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class UnreadTest {
  @Property(seed = "1", tries = 200)
  void framesOfAnySizeComeOutInOrderAndInFewChunks(
      @ForAll @Size(max = 60) List<@IntRange(max = 16_384) Integer> frames) {
    byte[] sent = new byte[frames.stream().mapToInt(size -> size).sum()];
    new Random(1).nextBytes(sent);
    ByteBuf source = Unpooled.wrappedBuffer(sent);
    var unread = new Unread();
    frames.forEach(size -> unread.add(source.readSlice(size)));

    var received = new ByteArrayOutputStream();
    int chunks = 0;
    for (; unread.size() > 0; chunks++) {
      ByteBuf chunk = unread.remove();
      received.writeBytes(ByteBufUtil.getBytes(chunk));
      assertThat(chunk.release()).as("its only reference").isTrue();
    }

    assertThat(received.toByteArray()).isEqualTo(sent);
    assertThat(chunks).isLessThanOrEqualTo(2 + sent.length / Unread.LARGE_CHUNK);
  }
}
