package dev.postern.node.proxy.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.upstream.Budget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BodyTest {
  private final Budget.Share budget = Budget.ofBodies(1L << 30).new Share();

  @Test
  void aKeptChunkDoesNotPinTheBufferThatItCameIn() {
    var body = new Body(budget);
    ByteBuf read = Unpooled.copiedBuffer("abc", US_ASCII);

    body.sending(new DefaultHttpContent(read.slice(1, 1)));

    assertThat(read.release()).isTrue();
    assertThat(US_ASCII.decode(body.first(10).bytes()).toString()).isEqualTo("b");
    body.forget();
    assertThat(budget.held()).isZero();
  }

  @Test
  void copiesForReplayLeaveRoomForBodiesThatMustBeHeldAndThoseHaveALimit() {
    List<Body> bodies = Stream.generate(() -> new Body(budget)).limit(1_000).toList();
    var chunk = new DefaultHttpContent(Unpooled.wrappedBuffer(new byte[200_000]));

    bodies.forEach(body -> body.sending(chunk));
    assertThat(bodies.getFirst().canReplay()).isTrue();
    assertThat(budget.held()).isLessThan(25 << 20);

    var held = new Body(budget);
    assertThat(Stream.generate(() -> held.hold(chunk.retain())).limit(400))
        .startsWith(Optional.empty())
        .anyMatch(Optional::isPresent);
    held.forget();
    bodies.forEach(Body::forget);
    assertThat(budget.held()).isZero();
  }
}
