package dev.postern.api.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class OutputTest {
  private static final ByteString MEBIBYTE = ByteString.copyFrom(new byte[1 << 20]);

  @Test
  void withThePoolTakenAStreamKeepsItsOwnShareAndNeverResumesAfterTheGap() {
    var pool = new Semaphore(1 << 20);
    try (var late = new Output(pool)) {
      try (var early = new Output(pool)) {
        early.add(MEBIBYTE);
        late.add(MEBIBYTE);
        assertThat(early.truncated()).isFalse();
      }
      late.add(ByteString.copyFromUtf8("after"));
      assertThat(late.note("stdout")).contains("stdout was cut at 262144 bytes");
    }
    assertThat(pool.availablePermits()).isEqualTo(1 << 20);
  }
}
